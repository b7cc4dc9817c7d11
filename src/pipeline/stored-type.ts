/** The type of the records of a container that names its own, such as MCAP. */
import type { Content } from "../containers/types.ts";
import { isDataError, WirecolError } from "../errors.ts";
import { contentsOf } from "./first-input.ts";
import type { Job } from "./job.ts";
import { listed } from "./notice.ts";
import { skipsInputs } from "./rules.ts";

const LISTED_TYPES = 10;
/** How many inputs that are no container are passed over, when they may be skipped. */
const MAX_STRAYS = 16;

/**
 * Some content of the type that `name` means, or with none, of the only type that there is. It is looked for in the
 * first input that has any. `undefined` says that the inputs name no types.
 */
export async function findStoredType(job: Job, name: string | undefined): Promise<Content | undefined> {
  let first: { readonly file: string | undefined; readonly contents: readonly Content[] } | undefined;
  for (const [index, input] of job.inputs.entries()) {
    const contents = await contentsOf(job, input).catch((error: unknown) => {
      if (!isDataError(error) || !skipsInputs(job)) throw error;
    });
    if (!contents && !first && (!skipsInputs(job) || index >= MAX_STRAYS)) return undefined;
    if (!contents) continue;
    first ??= { file: input.name, contents };
    const choices = choicesOf(contents, name);
    if (choices.length === 1) return choices[0];
    if (choices.length > 1) throw severalTypes(input.name, contents, choices);
  }
  if (!first) return undefined;
  const wanted = name === undefined ? "protobuf messages with a schema" : `messages of the type "${name}"`;
  const reason = `It has no ${wanted}. It holds: ${describe(first.contents) || "nothing"}.`;
  throw new WirecolError(name === undefined ? "data" : "argument", reason, { file: first.file });
}

export function hasOneType(contents: readonly Content[]): boolean {
  return choicesOf(contents, undefined).length === 1;
}

function severalTypes(
  file: string | undefined,
  contents: readonly Content[],
  choices: readonly Content[],
): WirecolError {
  const names = new Set(choices.map(({ typeName }) => typeName));
  const reason = `It holds several types: ${describe(contents.filter(({ type, typeName }) => type && names.has(typeName)))}.`;
  return new WirecolError(
    "argument",
    reason,
    { file },
    { advice: [{ purpose: "Name one", options: { message: null } }] },
  );
}

/** One content for each type that the name can mean. A topic with no messages counts only if there is no other. */
function choicesOf(contents: readonly Content[], name: string | undefined): Content[] {
  const typed = contents.filter(({ type }) => type);
  const tests: ((content: Content) => boolean)[] =
    name === undefined
      ? [({ records }) => records !== 0, () => true]
      : [({ typeName }) => typeName === name.replace(/^\./, ""), ({ typeName }) => typeName.endsWith(`.${name}`)];
  const found = tests.map((test) => typed.filter(test)).find(({ length }) => length > 0) ?? [];
  return [...new Map(found.reverse().map((content) => [content.typeName, content])).values()];
}

function describe(contents: readonly Content[]): string {
  const topics = new Map<string, string[]>();
  for (const { name, typeName, encoding, type } of contents) {
    const key = type ? typeName : `${typeName} in ${encoding}`.trim();
    topics
      .set(key, topics.get(key) ?? [])
      .get(key)
      ?.push(name);
  }
  const types = Array.from(topics, ([key, names]) => `${key} (${listed(names, 3, ", ")})`);
  return listed(types, LISTED_TYPES, ", ");
}
