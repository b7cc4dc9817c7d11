import type { MessageModel } from "../schema/model.ts";
import type { FieldTally, MessageTally } from "./field-tally.ts";

/** A type with more fields than this, at all levels, takes long to compile for a few rows. */
const WIDE_FIELDS = 150;

/** Whether a type expands to so many columns that only those that occur should be read. */
export function isWide(root: MessageModel): boolean {
  let left = WIDE_FIELDS;
  const exceeds = (model: MessageModel, ancestors: readonly MessageModel[]): boolean =>
    model.fields.some(
      ({ message }) =>
        --left < 0 || (message !== null && !ancestors.includes(message) && exceeds(message, [...ancestors, message])),
    );
  return exceeds(root, [root]);
}

/** The tally at the end of a path of plain names, once that field has occurred. */
export function tallyAt(root: MessageTally, path: string): FieldTally | undefined {
  let field: FieldTally | undefined;
  let message: MessageTally | null | undefined = root;
  for (const name of path.split(".")) {
    field = message?.ancestors ? [...message.byTag.values()].find(({ model }) => model?.name === name) : undefined;
    message = field?.inner;
  }
  return field;
}

/** Paths, in declared order, that cover every field that occurred. A wide message is listed by its own fields. */
export function occurringPaths({ model, byTag }: MessageTally, prefix: string = ""): string[] {
  const met = new Map([...byTag.values()].map((tally) => [tally.model, tally]));
  return model.fields.flatMap((field) => {
    const tally = met.get(field);
    if (!tally) return [];
    const path = prefix + field.name;
    return tally.inner?.ancestors && !field.isMap && isWide(tally.inner.model)
      ? occurringPaths(tally.inner, `${path}.`)
      : [path];
  });
}
