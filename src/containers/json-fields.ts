/** What is the same for every message of a type that is read from ProtoJSON. */
import type { DescEnum } from "@bufbuild/protobuf";
import { type FieldLayout, Form, layoutOf, ValueKind } from "../reflect/json-layout.ts";
import { cached, type DeclaredField, type DeclaredMessage } from "../schema/model.ts";
import { JsonNames } from "../tables/json-names.ts";

/** The bytes of each id that OTLP spells in hex: https://opentelemetry.io/docs/specs/otlp/#json-protobuf-encoding */
const OTLP_IDS = new Map(Object.entries({ trace_id: 16, span_id: 8, parent_span_id: 8 }));

const messages = new WeakMap<DeclaredMessage, JsonMessage>();
const enums = new WeakMap<DescEnum, JsonNames<number>>();

export class JsonField {
  readonly model: DeclaredField;
  readonly kind: ValueKind;
  /** Its place among the fields of its message, and that of its oneof after them, or -1. */
  readonly slot: number;
  readonly oneofSlot: number;
  readonly enumNumbers: JsonNames<number> | null;
  /** For an id of OpenTelemetry, else 0. */
  readonly idBytes: number;
  /** Whether null is one of its values, and not a way to leave it unset. */
  readonly takesNull: boolean;
  readonly isSetItem: boolean;
  private type: JsonMessage | null = null;

  constructor({ model, kind }: FieldLayout, slot: number, parent: DeclaredMessage) {
    this.model = model;
    this.kind = kind;
    this.slot = slot;
    this.oneofSlot = model.oneof ? parent.fields.length + parent.desc.oneofs.indexOf(model.oneof) : -1;
    this.enumNumbers = model.enum && cached(enums, model.desc.enum as DescEnum, enumNumbersOf);
    this.idBytes = parent.typeName.startsWith("opentelemetry.proto.") ? (OTLP_IDS.get(model.name) ?? 0) : 0;
    this.takesNull = kind === ValueKind.NULL || model.message?.typeName === "google.protobuf.Value";
    this.isSetItem = parent.isMessageSet;
  }

  /** Made at first use, since types can be recursive. */
  get message(): JsonMessage {
    this.type ??= jsonMessageOf(this.model.message as DeclaredMessage);
    return this.type;
  }
}

export class JsonMessage {
  readonly model: DeclaredMessage;
  readonly form: Form;
  readonly fields: readonly JsonField[];
  readonly names: JsonNames<JsonField>;
  /** How many fields and oneofs it has. */
  readonly slots: number;

  constructor(model: DeclaredMessage) {
    const { form, fields } = layoutOf(model, "protoJson");
    this.model = model;
    this.form = form;
    this.fields = fields.map((field, slot) => new JsonField(field, slot, model));
    const declared = this.fields.filter((field) => field.model.desc.kind === "field");
    this.names = new JsonNames([
      ...declared.map((field) => [field.model.name, field] as const),
      ...this.fields.map((field) => [field.model.desc.jsonName, field] as const),
    ]);
    this.slots = fields.length + model.desc.oneofs.length;
  }

  /** Whether an `Any` holds it under the key `value`. */
  get isSpecial(): boolean {
    return this.form !== Form.OBJECT;
  }
}

export function jsonMessageOf(model: DeclaredMessage): JsonMessage {
  return cached(messages, model, () => new JsonMessage(model));
}

function enumNumbersOf({ values }: DescEnum): JsonNames<number> {
  return new JsonNames([
    ...values.map(({ name, number }) => [name, number] as const),
    ...values.map(({ jsonName, number }) => [jsonName ?? "", number] as const).filter(([name]) => name !== ""),
  ]);
}
