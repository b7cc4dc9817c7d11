import type { Advice } from "../advice.ts";
import type { FieldPlan, MessagePlan } from "../plan/plan.ts";

/** A selected field that was met with a wire type that it cannot have. */
export interface WrongWireType {
  readonly message: MessagePlan;
  readonly tag: number;
}

export const WRONG_WIRE_TYPE_ADVICE: readonly Advice[] = [
  { purpose: "To read it as an unknown field", options: { allowUnknown: true } },
];

/** By number, as the encoding guide names them, with the field types that use each. */
const WIRE_TYPES: readonly string[] = [
  "VARINT (an integer, bool or enum)",
  "I64 (a double, fixed64 or sfixed64)",
  "LEN (a string, bytes, a message or a packed list)",
  "SGROUP (a group)",
  "EGROUP (the end of a group)",
  "I32 (a float, fixed32 or sfixed32)",
];

export function describeWrongWireType({ message, tag }: WrongWireType): string {
  const { name, number, type, repeated } = message.fields.find((field) => field.number === tag >>> 3) as FieldPlan;
  const declared = `${repeated ? "repeated " : ""}${type}`;
  return `The schema declares ${message.typeName}.${name} (field ${number}) as ${declared}, but the data has wire type ${WIRE_TYPES[tag & 7]}.`;
}
