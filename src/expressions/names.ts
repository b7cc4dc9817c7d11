/** The names that an expression can start a path with: those of the row, aliases, or definitions in place of both. */
import type { Field } from "../columns/types.ts";
import type { Planner } from "../plan/build.ts";
import { indexOf, type Step } from "../plan/path.ts";
import type { PlanVariant } from "../plan/plan.ts";
import { errorAt, quoteName } from "../plan/scanner.ts";
import { didYouMean } from "../suggest.ts";
import { type Names, parseField } from "./parse.ts";
import type { PathSyntax, Syntax } from "./syntax.ts";

export function rowNames({ resolver, row }: Planner): Names {
  return { has: (name) => resolver.has(row, name), expand: (path) => path };
}

/** Only the defined names, each standing for an expression over the row. */
export function definedNames(row: Names, definitions: NonNullable<PlanVariant["definitions"]>): Names {
  const texts = new Map(definitions);
  const expand = (path: PathSyntax): Syntax => {
    const [first, ...rest] = path.steps;
    if (first.kind === "star" && !path.absolute) return path;
    const isName = first.kind === "name" && !path.absolute && rest.every((step) => indexOf(step) !== undefined);
    const name = isName ? first.name : path.text;
    const text = isName ? texts.get(name) : undefined;
    if (text !== undefined) return standIn(path, parseField(text, row).syntax);
    const unquoted = [...texts.keys()].find((key) => quoteName(key) !== key && path.source.startsWith(key, path.at));
    if (unquoted) throw errorAt(path, `Inside an expression, this name needs backticks: ${quoteName(unquoted)}.`);
    throw errorAt(path, `No record has a feature "${name}".${didYouMean(name, texts.keys())}`);
  };
  return { has: (name) => texts.has(name), expand };
}

/** Says what to write for a name that only a carried column has. */
export function besideCarried(others: Names, carried: readonly Field[]): Names {
  const expand = (path: PathSyntax): Syntax => {
    const [first] = path.steps;
    if (
      first.kind === "name" &&
      !path.absolute &&
      !others.has(first.name) &&
      carried.some(({ name }) => name === first.name)
    ) {
      throw errorAt(path, `"${first.name}" is a column beside the records. Write @${quoteName(first.name)}.`);
    }
    return others.expand(path);
  };
  return { has: others.has, expand };
}

/** An alias wins where it stands alone. At the start of a longer path, it counts only if nothing else has its name. */
export function withAliases(others: Names, aliases: ReadonlyMap<string, Syntax>): Names {
  const expand = (path: PathSyntax): Syntax => {
    const [first] = path.steps;
    if (first.kind !== "name" || path.absolute) return others.expand(path);
    const meaning = aliases.get(first.name);
    return meaning && (path.steps.length === 1 || !others.has(first.name))
      ? standIn(path, meaning)
      : others.expand(path);
  };
  return { has: (name) => aliases.has(name) || others.has(name), expand };
}

/** The path with its first step replaced by what that stands for. Errors still point at the path. */
function standIn({ source, at, text, steps }: PathSyntax, meaning: Syntax): Syntax {
  const written = { source, at, text };
  const rest = steps.slice(1);
  if (meaning.kind === "path") return { ...meaning, ...written, steps: [...meaning.steps, ...rest] };
  const follow = (outer: Syntax, step: Step): Syntax => {
    if (step.kind === "name") return { kind: "child", name: step.name, operands: [outer], ...written };
    const index = indexOf(step);
    if (index === undefined) throw errorAt(step, "A computed value takes only names and list indexes.");
    return { kind: "index", index, operands: [outer], ...written };
  };
  const own = { ...meaning, ...written };
  return rest.reduce(follow, "operands" in own ? { kind: "alias", operands: [own], ...written } : own);
}
