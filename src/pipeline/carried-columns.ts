/** Holds each input to the columns that the job's first one carries. */
import { type CarriedUse, placesByName } from "../columns/carried.ts";
import { childFields, type Field } from "../columns/types.ts";
import type { Decoder } from "../decoder/types.ts";
import { WirecolError } from "../errors.ts";

/** Where the columns that a selection reads lie among an input's own. It throws unless it has them all, as they are. */
export function findCarried({ layout, used }: CarriedUse, own: readonly Field[], file?: string): number[] {
  const places = placesByName(own);
  return used.map((place) => {
    const wanted = layout.fields[place];
    const index = places.get(wanted.name);
    if (index === undefined) throw carriesOther(`It has no column "${wanted.name}", which the first input has.`, file);
    const [found, expected] = [own[index], wanted].map(typeText);
    if (found === expected) return index;
    throw carriesOther(`Its column "${wanted.name}" is ${found}, and that of the first input is ${expected}.`, file);
  });
}

/** A selection of all carried columns would leave out in silence one that only a later input has. */
export function refuseMoreCarried({ options }: Decoder, carried: CarriedUse | undefined, own: readonly Field[]): void {
  if (options.fields?.every((text) => text.trim() !== "@*")) return;
  const names = new Set(carried?.layout.fields.map(({ name }) => name));
  const extra = own.find(({ name }) => !names.has(name));
  if (extra) throw carriesOther(`It has a column "${extra.name}", which the first input lacks.`);
}

function typeText({ type, nullable, original }: Field): string {
  const isNested = type.kind === "struct" || type.kind === "list" || type.kind === "map";
  const member = (field: Field): string => `${type.kind === "struct" ? `${field.name}: ` : ""}${typeText(field)}`;
  const inner = isNested ? childFields(type).map(member) : "names" in type ? [...type.names.values()] : [];
  // The output gets the first input's own types, which might not hold the values of others.
  const { kind, ...details } = original ?? { kind: "zoneless" in type ? "zoneless timestamp" : type.kind };
  const own = Object.keys(details).length > 0 ? `${kind}(${Object.values(details).join(", ")})` : kind;
  return `${own}${inner.length > 0 ? `<${inner.join(", ")}>` : ""}${nullable ? "" : " not null"}`;
}

function carriesOther(reason: string, file?: string): WirecolError {
  const advice = [{ purpose: "To leave it out, name the others", options: { fields: null } }];
  return new WirecolError("data", reason, { file }, { advice });
}
