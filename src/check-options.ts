import { WirecolError } from "./errors.ts";
import { didYouMean } from "./suggest.ts";

/** What the value of an option must be. */
export interface Rule {
  /** Completes "It must be …". */
  readonly expected: string;
  readonly accepts: (value: unknown) => boolean;
}

/** A rule for each option of a call. The compiler finds one that is forgotten. */
export type Rules<Options> = { readonly [Name in keyof Options]-?: Rule };

export const BOOLEAN: Rule = { expected: "true or false", accepts: (value) => typeof value === "boolean" };
export const FUNCTION: Rule = { expected: "a function", accepts: (value) => typeof value === "function" };
export const OBJECT: Rule = { expected: "an object", accepts: (value) => typeof value === "object" && value !== null };
export const STRING: Rule = { expected: "a string", accepts: (value) => typeof value === "string" };
export const NAME: Rule = {
  expected: "a string that is not empty",
  accepts: (value) => typeof value === "string" && value !== "",
};
export const STRINGS: Rule = {
  expected: "a list of strings",
  accepts: (value) => Array.isArray(value) && value.every(STRING.accepts),
};
/** For a value that its user checks as it reads it, with a more exact error. */
export const ANYTHING: Rule = { expected: "anything", accepts: () => true };

export function oneOf(values: readonly string[]): Rule {
  return { expected: `one of ${values.join(", ")}`, accepts: (value) => values.includes(value as string) };
}

export function wholeNumber(min: number, max: number): Rule {
  return {
    expected: `a whole number from ${min} to ${max}`,
    accepts: (value) => Number.isInteger(value) && (value as number) >= min && (value as number) <= max,
  };
}

export function anyOf(expected: string, ...rules: readonly Rule[]): Rule {
  return { expected, accepts: (value) => rules.some((rule) => rule.accepts(value)) };
}

/** Refuses a misspelt option, which would otherwise be ignored, and a value of the wrong kind. `undefined` is no value. */
export function checkOptions<Options extends object>(caller: string, options: Options, rules: Rules<Options>): void {
  if (!OBJECT.accepts(options) || Array.isArray(options)) {
    throw new WirecolError("argument", `${caller} takes its options as an object.`);
  }
  for (const name in options) {
    const value = options[name];
    if (value === undefined) continue;
    if (!Object.hasOwn(rules, name)) {
      throw new WirecolError("argument", `${caller} has no option "${name}".${didYouMean(name, Object.keys(rules))}`);
    }
    const { expected, accepts } = rules[name];
    if (!accepts(value)) throw new WirecolError("argument", `The option "${name}" must be ${expected}.`);
  }
}
