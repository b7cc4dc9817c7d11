/** What to try after an error or a warning. It is data, so that the command can word it as flags and a page as a button. */
export interface Advice {
  /** The words before the options, with no colon: "To read them as empty records". */
  readonly purpose: string;
  /** Options by their names in the library. `null` is a value that only the user knows, and `false` is none. */
  readonly options: Readonly<Record<string, AdvisedValue>>;
}

export type AdvisedValue = string | number | boolean | readonly (string | number)[] | null;

/** Spells some options the way that one interface takes them. */
export type OptionSpeller = (options: Advice["options"]) => string;

const spellForLibrary: OptionSpeller = (options) =>
  Object.entries(options)
    .map(([name, value]) => {
      if (value === null || value === false) return `${value === null ? "the" : "no"} option ${name}`;
      return `${name}: ${JSON.stringify(value)}`;
    })
    .join(", ");

/** A reason followed by one sentence for each purpose of its advice. */
export function withAdvice(
  reason: string,
  advice: readonly Advice[] = [],
  spell: OptionSpeller = spellForLibrary,
): string {
  const sentences = Array.from(new Set(advice.map(({ purpose }) => purpose)), (purpose) => {
    const choices = advice.filter((item) => item.purpose === purpose).map(({ options }) => spell(options));
    return `${purpose}: ${choices.join(" or ")}.`;
  });
  // Text beside a caret would read as a note on the place that it points at.
  return [reason, sentences.join(" ")].filter(Boolean).join(reason.endsWith("^") ? "\n" : " ");
}
