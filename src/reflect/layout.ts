/** Descriptors reduced to what reading and writing the wire format asks of them. */
import type { DescEnum, DescMessage, DescOneof } from "@bufbuild/protobuf";
import { FeatureSet_FieldPresence as Presence } from "@bufbuild/protobuf/wkt";
import { type FieldType, fieldTypeOf, wireTypeOf } from "../plan/field-types.ts";
import { isMessageSet } from "../plan/message-set.ts";
import { type WellKnown, wellKnown } from "../plan/well-known.ts";
import { type AnyField, mapEntryOf, validatesUtf8 } from "../schema/fields.ts";
import { Schema } from "../schema/schema.ts";
import { WireType } from "../wire/cursor.ts";

export class FieldLayout {
  readonly desc: AnyField;
  readonly number: number;
  /** As in a path: the declared name, or `(full.name)` for an extension. */
  readonly name: string;
  /** `group` for every message that is delimited by tags. */
  readonly type: FieldType;
  /** The wire type of one value. */
  readonly wireType: WireType;
  readonly repeated: boolean;
  readonly packed: boolean;
  readonly isMap: boolean;
  /** A singular field without presence, for which zero and absent are the same. */
  readonly implicit: boolean;
  readonly oneof: DescOneof | undefined;
  readonly validatesUtf8: boolean;
  readonly enum: DescEnum | undefined;
  readonly #schema: Schema | null;
  #message: MessageLayout | undefined;
  #enumNames: Map<number, string> | undefined;

  constructor(schema: Schema | null, desc: AnyField) {
    this.#schema = schema;
    this.desc = desc;
    this.number = desc.number;
    this.name = desc.kind === "extension" ? `(${desc.typeName})` : desc.name;
    this.type = fieldTypeOf(desc);
    this.wireType = wireTypeOf(this.type);
    this.isMap = desc.fieldKind === "map";
    this.repeated = this.isMap || desc.fieldKind === "list";
    this.packed = desc.fieldKind === "list" && desc.packed && isPackable(this.wireType);
    this.implicit = !this.repeated && desc.presence === Presence.IMPLICIT;
    this.oneof = desc.oneof;
    this.validatesUtf8 = this.type === "string" && validatesUtf8(desc);
    this.enum = this.isMap ? undefined : desc.enum;
  }

  get holdsMessage(): boolean {
    return this.type === "message" || this.type === "group";
  }

  /** The type of a message, a group or a map's entry. Resolved late, since types can be recursive. */
  get message(): MessageLayout {
    this.#message ??= layoutOf(this.#schema, this.isMap ? mapEntryOf(this.desc) : (this.desc.message as DescMessage));
    return this.#message;
  }

  /** An alias gives way to the first name of its number. */
  get enumNames(): ReadonlyMap<number, string> {
    this.#enumNames ??= new Map(this.enum?.values.toReversed().map(({ number, name }) => [number, name]));
    return this.#enumNames;
  }

  /** The number that an absent map value or an unused slot holds: an enum's first value, else zero. */
  get zero(): number {
    return this.enum?.values[0].number ?? 0;
  }
}

export interface MessageLayout {
  readonly schema: Schema | null;
  readonly desc: DescMessage;
  /** As declared, then the extensions. */
  readonly fields: readonly FieldLayout[];
  /** Sparse. */
  readonly byNumber: readonly (FieldLayout | undefined)[];
  readonly required: readonly FieldLayout[];
  readonly isMapEntry: boolean;
  /** For a MessageSet, the group in which it writes each extension. It is in `byNumber` but not in `fields`. */
  readonly item: FieldLayout | null;
  readonly wellKnown: WellKnown | null;
}

const NO_SCHEMA = {};
const layouts = new WeakMap<object, WeakMap<DescMessage, MessageLayout>>();

/** The schema supplies the extensions. */
export function layoutOf(schema: Schema | null, desc: DescMessage): MessageLayout {
  let known = layouts.get(schema ?? NO_SCHEMA);
  if (!known) {
    known = new WeakMap();
    layouts.set(schema ?? NO_SCHEMA, known);
  }
  let layout = known.get(desc);
  if (!layout) {
    const fields = [...desc.fields, ...(schema?.extensionsOf(desc) ?? [])].map(
      (field) => new FieldLayout(schema, field),
    );
    const byNumber: FieldLayout[] = [];
    for (const field of fields) byNumber[field.number] = field;
    const item = isMessageSet(desc) ? itemLayout() : null;
    if (item) byNumber[item.number] = item;
    const required = fields.filter((field) => field.desc.presence === Presence.LEGACY_REQUIRED);
    layout = {
      schema,
      desc,
      fields,
      byNumber,
      required,
      isMapEntry: desc.proto.options?.mapEntry === true,
      item,
      wellKnown: wellKnown(desc),
    };
    known.set(desc, layout);
  }
  return layout;
}

const ITEM = "message Set { repeated group Item = 1 { optional uint32 type_id = 2; optional bytes message = 3; } }";

function itemLayout(): FieldLayout {
  return new FieldLayout(null, Schema.fromProto(ITEM).message("Set").fields[0]);
}

export function isPackable(wireType: WireType): boolean {
  return wireType !== WireType.DELIMITED && wireType !== WireType.START_GROUP;
}
