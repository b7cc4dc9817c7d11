import { MAX_DEPTH } from "../limits.ts";

/** Why a record's bytes are malformed. The generated decoder and the walk use the same codes. */
export const Fault = {
  TRUNCATED: 1,
  LONG_VARINT: 2,
  BAD_TAG: 3,
  BAD_GROUP: 4,
  UTF8: 5,
  PACKED: 6,
  DEPTH: 7,
  WIRE_TYPE: 8,
} as const;
export type Fault = (typeof Fault)[keyof typeof Fault];

/** What more can be said of a fault, where the field that has it is known. */
export interface FaultDetail {
  /** For a length that runs past the end of its message. */
  readonly length?: { readonly claimed: number | bigint; readonly left: number };
  /** For a declared field with a wire type that it cannot have. */
  readonly mismatch?: Mismatch;
}

interface Mismatch {
  readonly typeName: string;
  readonly field: { readonly name: string; readonly number: number; readonly type: string; readonly repeated: boolean };
  readonly wireType: number;
}

/** By number, as the encoding guide names them, with the field types that use each. */
const WIRE_TYPES: readonly string[] = [
  "VARINT (an integer, bool or enum)",
  "I64 (a double, fixed64 or sfixed64)",
  "LEN (a string, bytes, a message or a packed list)",
  "SGROUP (a group)",
  "EGROUP (the end of a group)",
  "I32 (a float, fixed32 or sfixed32)",
];

const REASONS: Record<Fault, (detail: FaultDetail) => string> = {
  [Fault.TRUNCATED]: ({ length }) =>
    length
      ? `The field is truncated: it claims ${length.claimed} ${length.claimed === 1 ? "byte" : "bytes"}, with ${length.left} left.`
      : "The field is truncated: it runs past the end of its message.",
  [Fault.LONG_VARINT]: () => "A varint is longer than 10 bytes.",
  [Fault.BAD_TAG]: () => "Invalid tag: its field number is 0 or too large, or its wire type does not exist.",
  [Fault.BAD_GROUP]: () => "A group's start and end tags do not match.",
  [Fault.UTF8]: () => "The string is not valid UTF-8.",
  [Fault.PACKED]: () => "A packed run ends in the middle of a value, or holds a varint longer than 10 bytes.",
  [Fault.DEPTH]: () => `Messages are nested more than ${MAX_DEPTH} deep.`,
  [Fault.WIRE_TYPE]: ({ mismatch }) =>
    mismatch ? mismatchReason(mismatch) : "The field has a wire type that its declared type cannot have.",
};

export function faultReason(fault: Fault, detail: FaultDetail = {}): string {
  return REASONS[fault](detail);
}

function mismatchReason({ typeName, field, wireType }: Mismatch): string {
  const declared = `${typeName}.${field.name} (field ${field.number}) as ${field.repeated ? "repeated " : ""}${field.type}`;
  return `The schema declares ${declared}, but the data has wire type ${WIRE_TYPES[wireType]}.`;
}
