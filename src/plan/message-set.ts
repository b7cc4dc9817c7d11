/** A MessageSet writes each extension as an item, so reading an extension is a lookup by the item's `type_id`. */
import { ITEM_MESSAGE, ITEM_TYPE_ID } from "../schema/model.ts";
import { newFieldPlan } from "./field-plan.ts";
import type { FieldPlan, LookupNode, MessagePlan, StructNode } from "./plan.ts";

/** Makes `set` read the items of the extension `number`, and gives the field that holds their message. */
export function readItems(set: MessagePlan, number: number, name: string): FieldPlan {
  const newItem = (): MessagePlan => ({
    typeName: `${set.typeName}.Item`,
    fields: [newFieldPlan(ITEM_TYPE_ID), { ...newFieldPlan(ITEM_MESSAGE), name, type: "message" }],
    casts: [],
  });
  const { readers } = set.fields[0];
  if (readers.length === 0) {
    const element = newItem();
    readers.push({ kind: "lookup", element, key: element.fields[0], defaultsKey: false, rivals: [], targets: [] });
  }
  const item: StructNode = { kind: "struct", nullable: true, message: newItem() };
  (readers[0] as LookupNode).targets.push({ key: new Uint8Array(Uint32Array.of(number).buffer), readers: [item] });
  return item.message.fields[1];
}
