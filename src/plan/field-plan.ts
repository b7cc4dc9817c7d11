import type { FieldModel } from "../schema/model.ts";
import type { FieldPlan } from "./plan.ts";

/** The plan of a field that nothing reads yet. */
export function newFieldPlan(field: FieldModel): FieldPlan {
  const { name, number, type, repeated, packed, validatesUtf8 } = field;
  return {
    name,
    number,
    type,
    repeated,
    packed,
    validatesUtf8,
    closedEnum: field.enum?.closed ? field.enum.numbers : null,
    closedEntry: null,
    oneof: null,
    readers: [],
  };
}
