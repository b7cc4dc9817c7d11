/**
 * A MessageSet has no fields of its own and writes each extension as an item:
 * `repeated group Item = 1 { uint32 type_id = 2; bytes message = 3; }`. So an extension is a lookup by `type_id`.
 */
import type { DescMessage } from "@bufbuild/protobuf";
import type { FieldType } from "./field-types.ts";
import type { FieldPlan, LookupNode, MessagePlan, StructNode } from "./plan.ts";

export function isMessageSet({ proto }: DescMessage): boolean {
  return proto.options?.messageSetWireFormat === true;
}

export function messageSetPlan(typeName: string): MessagePlan {
  return { typeName, fields: [{ ...plainField("item", 1, "group"), repeated: true }], casts: [] };
}

/** Makes `set` read the items of the extension `number`, and gives the field that holds their message. */
export function readItems(set: MessagePlan, number: number, name: string): FieldPlan {
  const newItem = (): MessagePlan => ({
    typeName: `${set.typeName}.Item`,
    fields: [plainField("type_id", 2, "uint32"), plainField(name, 3, "message")],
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

function plainField(name: string, number: number, type: FieldType): FieldPlan {
  const modes = { repeated: false, packed: false, validatesUtf8: false };
  return {
    name,
    number,
    type,
    ...modes,
    closedEnum: null,
    closedValue: null,
    closedKey: null,
    oneof: null,
    readers: [],
  };
}
