import type { Advice } from "../advice.ts";
import type { FieldPlan, MessagePlan } from "../plan/plan.ts";
import { Fault, faultReason } from "../wire/fault.ts";

/** A selected field that was met with a wire type that it cannot have. */
export interface WrongWireType {
  readonly message: MessagePlan;
  readonly tag: number;
}

export const WRONG_WIRE_TYPE_ADVICE: readonly Advice[] = [
  { purpose: "To read it as an unknown field", options: { allowUnknown: true } },
];

export function describeWrongWireType({ message, tag }: WrongWireType): string {
  const field = message.fields.find(({ number }) => number === tag >>> 3) as FieldPlan;
  return faultReason(Fault.WIRE_TYPE, { mismatch: { typeName: message.typeName, field, wireType: tag & 7 } });
}
