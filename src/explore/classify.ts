import { WirecolError } from "../errors.ts";
import { type FieldType, isNumberType, wireTypeOf } from "../schema/field-types.ts";
import { WIRE_TYPE_NAMES } from "../wire/constants.ts";
import { WireType } from "../wire/cursor.ts";
import type { FieldEvidence, MessageEvidence } from "./evidence.ts";
import type { PayloadEvidence, WordEvidence } from "./value-evidence.ts";

const { VARINT, FIXED64, DELIMITED, START_GROUP, FIXED32 } = WireType;

/** Fewer payloads than this may parse as messages by chance, so they must also have plausible field numbers. */
const MANY_PAYLOADS = 16;
const LARGEST_USUAL_NUMBER = 2047;
/** UUIDs and hashes, half of which are valid varints by chance. */
const DIGEST_LENGTHS = [16, 20, 32];

/** The type that explains a field best. */
export function classify(field: FieldEvidence): FieldType {
  if (field.override) return checkedOverride(field, field.override);
  const { counts, payloads, words } = field;
  const packable = ([VARINT, FIXED64, FIXED32] as const).find((type) => counts[type] > 0 && packs(payloads, type));
  const wireType = packable ?? counts.indexOf(Math.max(...counts));
  if (wireType === VARINT) return field.unsigned ? "uint64" : "int64";
  if (wireType === FIXED64) return wordType(words, payloads.words64, "double", "fixed64");
  if (wireType === FIXED32) return wordType(words, payloads.words32, "float", "fixed32");
  if (wireType === START_GROUP) return "group";
  if (payloads.count === 0) return "bytes";
  if (isMessage(field)) return "message";
  if (payloads.areText) return "string";
  if (field.tooDeep && field.failures === 0) return "bytes";
  // As packed numbers, the runs of one message would be joined, and an empty run would look like none.
  const empties = counts[DELIMITED] - payloads.count;
  const isPlain = empties === 0 || (payloads.count >= MANY_PAYLOADS && empties < payloads.count);
  return isPlain && !field.repeated ? packedType(payloads) : "bytes";
}

/** Why no declaration of this type takes in every occurrence of the field, if that is so. */
export function misfit(field: FieldEvidence, type: FieldType): string | undefined {
  const { number, counts, payloads } = field;
  if (number >= 19_000 && number <= 19_999) return `field number ${number} is reserved`;
  const own = wireTypeOf(type);
  const fits = (other: number): boolean => other === own || (other === DELIMITED && packs(payloads, own));
  const other = counts.findIndex((count, wireType) => count > 0 && !fits(wireType));
  if (other < 0) return undefined;
  return `field ${number} is written both as ${WIRE_TYPE_NAMES[own]} and as ${WIRE_TYPE_NAMES[other]}`;
}

function packs(payloads: PayloadEvidence, wireType: WireType): boolean {
  if (wireType === VARINT) return payloads.varints;
  return wireType === FIXED64 ? payloads.words64 !== null : wireType === FIXED32 && payloads.words32 !== null;
}

function wordType(
  single: WordEvidence,
  packed: WordEvidence | null,
  float: "float" | "double",
  fixed: "fixed32" | "fixed64",
): FieldType {
  if (single.areFloats && (!packed?.nonzero || packed.areFloats)) return float;
  return single.areSigned ? `s${fixed}` : fixed;
}

function packedType({ words32, words64, lowHalves, varints, utf8, shortest, longest }: PayloadEvidence): FieldType {
  if (words64?.areFloats && !(words32?.areFloats && lowHalves.areFloats)) return "double";
  if (words32?.areFloats) return "float";
  if (words64?.areSmallIntegers) return words64.areSigned ? "sfixed64" : "fixed64";
  const isDigest = !utf8 && shortest === longest && DIGEST_LENGTHS.includes(longest);
  return varints && !isDigest ? "int64" : "bytes";
}

function isMessage({ message, payloads, failures }: FieldEvidence): boolean {
  if (!message) return false;
  const { count, bytes, utf8, controls, longest, shortest } = payloads;
  // A few failures among many long payloads are damage; short ones parse by chance too often to tell.
  if (failures > 0)
    return failures <= count / 10 && bytes >= 8 * count && !(utf8 && controls === 0) && isUsual(message);
  // Text such as "xs" can parse as a message by chance, but not with nested lengths that match at varying sizes.
  if (utf8 && controls === 0) return longest - shortest >= 3 && holdsPayloads(message);
  // A packed run of one constant float, such as 0.5, can parse every time, so a high count proves nothing there.
  const couldBeLuck = count < MANY_PAYLOADS || packedType(payloads) !== "int64";
  return !couldBeLuck || isUsual(message) || (bytes > 64 && holdsPayloads(message));
}

function holdsPayloads({ fields }: MessageEvidence): boolean {
  return [...fields.values()].some(({ payloads }) => payloads.count > 0);
}

/** Whether most of what it holds has a field number that people choose, and one wire type. */
function isUsual({ fields }: MessageEvidence): boolean {
  let balance = 0;
  for (const { number, counts } of fields.values()) {
    const total = counts.reduce((sum, count) => sum + count);
    const usual = number <= LARGEST_USUAL_NUMBER ? Math.max(...counts) : 0;
    balance += usual - 4 * (total - usual);
  }
  return balance > 0;
}

function checkedOverride({ path, counts, payloads }: FieldEvidence, type: FieldType): FieldType {
  const wireType = wireTypeOf(type);
  const refuse = (reason: string): WirecolError =>
    new WirecolError("argument", `Field ${path} cannot be ${type}: ${reason}.`);
  if (type === "string" && !payloads.utf8) throw refuse("some of its values are not UTF-8");
  if (counts[wireType] > 0) return type;
  if (counts[DELIMITED] === 0 || !isNumberType(type)) {
    throw refuse(`it is written as ${WIRE_TYPE_NAMES[counts.findIndex((count) => count > 0)]}`);
  }
  if (!packs(payloads, wireType)) throw refuse("its bytes are not whole packed numbers of that type");
  return type;
}
