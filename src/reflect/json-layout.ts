/** What is the same for every message of a type that is printed as JSON: its form, and its names in UTF-8. */
import type { DescEnum } from "@bufbuild/protobuf";
import type { FieldType } from "../schema/field-types.ts";
import { cached, type DeclaredField, type DeclaredMessage } from "../schema/model.ts";
import { type Literal, literal } from "../spelling/text-buffer.ts";

/** True ProtoJSON, or the spelling of JSONL's rows, with enums as names or as numbers. */
export type JsonDialect = "protoJson" | "jsonl" | "jsonlEnumNumbers";

/** How a value is read from the wire and spelled. The numbers come first. */
export const ValueKind = {
  INT32: 0,
  SINT32: 1,
  UINT32: 2,
  INT64: 3,
  SINT64: 4,
  UINT64: 5,
  FLOAT32: 6,
  FLOAT64: 7,
  BOOL: 8,
  ENUM: 9,
  NULL: 10,
  STRING: 11,
  BYTES: 12,
  MESSAGE: 13,
} as const;
export type ValueKind = (typeof ValueKind)[keyof typeof ValueKind];

const KINDS: Record<FieldType, ValueKind> = {
  int32: ValueKind.INT32,
  sfixed32: ValueKind.INT32,
  sint32: ValueKind.SINT32,
  uint32: ValueKind.UINT32,
  fixed32: ValueKind.UINT32,
  int64: ValueKind.INT64,
  sfixed64: ValueKind.INT64,
  sint64: ValueKind.SINT64,
  uint64: ValueKind.UINT64,
  fixed64: ValueKind.UINT64,
  float: ValueKind.FLOAT32,
  double: ValueKind.FLOAT64,
  bool: ValueKind.BOOL,
  enum: ValueKind.ENUM,
  string: ValueKind.STRING,
  bytes: ValueKind.BYTES,
  message: ValueKind.MESSAGE,
  group: ValueKind.MESSAGE,
};

/** `FIRST_FIELD` is a wrapper, a `Struct` or a `ListValue`. `MARKER` is JSONL's `true` for a type with no fields. */
export const Form = { OBJECT: 0, FIRST_FIELD: 1, VALUE: 2, TIME: 3, ANY: 4, FIELD_MASK: 5, MARKER: 6 } as const;
export type Form = (typeof Form)[keyof typeof Form];

export const NULL_VALUE = "google.protobuf.NullValue";

/** Each name with its quotation marks, by number. */
export type QuotedNames = ReadonlyMap<number, Literal>;

export class FieldLayout {
  readonly model: DeclaredField;
  readonly number: number;
  readonly kind: ValueKind;
  /** The quoted name and its colon. */
  readonly key: Literal;
  readonly names: QuotedNames | null;
  readonly #dialect: JsonDialect;
  private layout: MessageLayout | null = null;

  constructor(model: DeclaredField, dialect: JsonDialect) {
    const { desc } = model;
    const isProtoJson = dialect === "protoJson";
    this.model = model;
    this.number = model.number;
    this.kind = KINDS[model.type];
    this.key = literal(`${JSON.stringify(isProtoJson ? desc.jsonName : model.name)}:`);
    this.names = model.enum && (isProtoJson ? jsonNames(desc.enum as DescEnum) : quotedNames(model.enum.names));
    this.#dialect = dialect;
    if (model.enum && dialect === "jsonlEnumNumbers") this.kind = ValueKind.INT32;
    if (model.enum?.typeName === NULL_VALUE && isProtoJson) this.kind = ValueKind.NULL;
  }

  /** Made at first use, since types can be recursive and most types of a large schema never occur. */
  get message(): MessageLayout {
    this.layout ??= layoutOf(this.model.message as DeclaredMessage, this.#dialect);
    return this.layout;
  }
}

export class MessageLayout {
  readonly model: DeclaredMessage;
  readonly form: Form;
  /** As declared. */
  readonly fields: readonly FieldLayout[];
  /** With holes. */
  readonly byNumber: FieldLayout[] = new Array(1);

  constructor(model: DeclaredMessage, dialect: JsonDialect) {
    this.model = model;
    this.form = formOf(model, dialect);
    this.fields = Array.from(model.fields, (field) => new FieldLayout(field, dialect));
    for (const field of this.fields) this.byNumber[field.number] = field;
  }
}

const layouts: Record<JsonDialect, WeakMap<DeclaredMessage, MessageLayout>> = {
  protoJson: new WeakMap(),
  jsonl: new WeakMap(),
  jsonlEnumNumbers: new WeakMap(),
};
const quoted = new WeakMap<object, QuotedNames>();

export function layoutOf(model: DeclaredMessage, dialect: JsonDialect): MessageLayout {
  return cached(layouts[dialect], model, () => new MessageLayout(model, dialect));
}

export function quotedNames(names: ReadonlyMap<number, string>): QuotedNames {
  return cached(quoted, names, () => quoteAll(names));
}

/** An option can give a value another name in JSON. An alias gives way to the first name of its number. */
export function jsonNames(desc: DescEnum): QuotedNames {
  return cached(quoted, desc, () => quoteAll(desc.values.toReversed().map((value) => [value.number, value.jsonName])));
}

function quoteAll(names: Iterable<readonly [number, string]>): QuotedNames {
  return new Map(Array.from(names, ([number, name]) => [number, literal(JSON.stringify(name))]));
}

function formOf(model: DeclaredMessage, dialect: JsonDialect): Form {
  const { wellKnown, typeName, fields } = model;
  if (wellKnown === "timestamp" || wellKnown === "duration") return Form.TIME;
  if (wellKnown === "json" && typeName === "google.protobuf.Value") return Form.VALUE;
  if (wellKnown === "json" || wellKnown === "wrapper") return Form.FIRST_FIELD;
  if (dialect !== "protoJson") return fields.length === 0 ? Form.MARKER : Form.OBJECT;
  if (wellKnown === "any") return Form.ANY;
  const hasPaths = fields.length === 1 && fields[0].type === "string" && fields[0].repeated;
  return typeName === "google.protobuf.FieldMask" && hasPaths ? Form.FIELD_MASK : Form.OBJECT;
}
