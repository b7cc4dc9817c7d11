import type { FieldTally, MessageTally } from "./field-tally.ts";
import type { Shape } from "./shape.ts";

/** A type with more fields than this, at all levels, takes long to compile for a few rows. */
const WIDE_FIELDS = 150;

/** Whether a type expands to so many columns that only those that occur should be read. */
export function isWide(root: Shape): boolean {
  let left = WIDE_FIELDS;
  const exceeds = (shape: Shape, way: readonly Shape[]): boolean =>
    [...shape.fields.values()].some(
      ({ message }) => --left < 0 || (message && !way.includes(message) && exceeds(message, [...way, message])),
    );
  return exceeds(root, [root]);
}

/** The tally at the end of a path of plain names, once that field has occurred. */
export function tallyAt(root: MessageTally, path: string): FieldTally | undefined {
  let field: FieldTally | undefined;
  let message: MessageTally | null | undefined = root;
  for (const name of path.split(".")) {
    field = message?.way ? [...message.byTag.values()].find(({ shape }) => shape?.name === name) : undefined;
    message = field?.inner;
  }
  return field;
}

/** Paths, in declared order, that cover all that a tally has met: whole fields, and of wide ones their parts. */
export function occurringPaths({ shape, byTag }: MessageTally, prefix: string = ""): string[] {
  const met = new Map([...byTag.values()].map((tally) => [tally.shape, tally]));
  return [...shape.fields.values()].flatMap((field) => {
    const tally = met.get(field);
    if (!tally) return [];
    const path = prefix + field.name;
    return tally.inner?.way && !field.isMap && isWide(tally.inner.shape)
      ? occurringPaths(tally.inner, `${path}.`)
      : [path];
  });
}
