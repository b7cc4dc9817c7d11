import type { DescriptorProto, EnumDescriptorProto } from "@bufbuild/protobuf/wkt";
import { MAX_FIELD_NUMBER, MAX_INT32 } from "./scalars.ts";
import { errorIn, quote, type SchemaFile } from "./schema-file.ts";
import type { DefinitionOf } from "./symbols.ts";

/** Numbers from `first` to `last`, and the declaration that claims them. */
interface Claim {
  readonly first: number;
  readonly last: number;
  readonly proto: object;
  readonly what: string;
}

interface Numbered {
  readonly name: string;
  readonly number: number;
}

/** Checks that a message's field numbers are valid, distinct and neither reserved nor left to extensions. */
export function checkMessageNumbers(file: SchemaFile, { name, proto }: DefinitionOf<"message">): void {
  for (const field of proto.field) {
    if (field.number < 1 || field.number > MAX_FIELD_NUMBER) {
      throw errorIn(
        file,
        field,
        "number",
        `The number of ${name.slice(1)}.${field.name} must be from 1 to ${MAX_FIELD_NUMBER}.`,
      );
    }
  }
  checkDistinct(file, name, proto.field, "");
  if (!file.source) return;
  const claim = (what: string, range: { start: number; end: number }): Claim => ({
    first: range.start,
    last: range.end - 1,
    proto: range,
    what,
  });
  const claims = [
    ...proto.reservedRange.map((range) => claim("reserved", range)),
    ...proto.extensionRange.map((range) => claim("left to extensions", range)),
  ];
  const limit = proto.options?.messageSetWireFormat ? MAX_INT32 - 1 : MAX_FIELD_NUMBER;
  for (const { first, last, proto, what } of claims) {
    const max = what === "reserved" ? MAX_INT32 - 1 : limit;
    if (first < 1 || last > max) throw errorIn(file, proto, "name", `A range must lie within 1 to ${max}.`);
  }
  checkClaims(file, proto, proto.field, claims);
}

export function checkEnumNumbers(file: SchemaFile, { name, proto }: DefinitionOf<"enum">): void {
  if (proto.value.length === 0)
    throw errorIn(file, proto, "name", `The enum ${name.slice(1)} needs at least one value.`);
  if (!file.source) return;
  if (!proto.options?.allowAlias)
    checkDistinct(file, name, proto.value, ' If that is meant, add "option allow_alias = true;".');
  const claims = proto.reservedRange.map((range) => ({
    first: range.start,
    last: range.end,
    proto: range,
    what: "reserved",
  }));
  checkClaims(file, proto, proto.value, claims);
}

function checkDistinct(file: SchemaFile, owner: string, members: readonly Numbered[], hint: string): void {
  const names = new Map<number, string>();
  for (const member of members) {
    const other = names.get(member.number);
    if (other) {
      throw errorIn(
        file,
        member,
        "number",
        `In ${owner.slice(1)}, ${quote(member.name)} has the number ${member.number}, and so does ${quote(other)}.${hint}`,
      );
    }
    names.set(member.number, member.name);
  }
}

function checkClaims(
  file: SchemaFile,
  owner: DescriptorProto | EnumDescriptorProto,
  members: readonly Numbered[],
  claims: Claim[],
): void {
  if (claims.length === 0 && owner.reservedName.length === 0) return;
  claims.sort((a, b) => a.first - b.first);
  claims.forEach(({ first, last, proto }, i) => {
    if (last < first) throw errorIn(file, proto, "name", "This range ends before it starts.");
    if (i > 0 && first <= claims[i - 1].last)
      throw errorIn(file, proto, "name", `The number ${first} is already ${claims[i - 1].what}.`);
  });
  const reservedNames = new Set(owner.reservedName);
  let next = 0;
  for (const member of members.toSorted((a, b) => a.number - b.number)) {
    if (reservedNames.has(member.name))
      throw errorIn(file, member, "name", `The name ${quote(member.name)} is reserved.`);
    while (next < claims.length && claims[next].last < member.number) next++;
    if (next < claims.length && claims[next].first <= member.number) {
      throw errorIn(file, member, "number", `The number ${member.number} is ${claims[next].what}.`);
    }
  }
}

const sortedRanges = new WeakMap<DescriptorProto, DescriptorProto["extensionRange"]>();

export function isExtensionNumber(message: DescriptorProto, number: number): boolean {
  const ranges = sortedRanges.get(message) ?? message.extensionRange.toSorted((a, b) => a.start - b.start);
  sortedRanges.set(message, ranges);
  for (let low = 0, high = ranges.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (number < ranges[middle].start) high = middle;
    else if (number >= ranges[middle].end) low = middle + 1;
    else return true;
  }
  return false;
}
