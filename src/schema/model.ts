/** What reading and writing the wire format needs to know of a type, whether a schema declares it or it was guessed. */
import type { DescEnum, DescExtension, DescMessage, DescOneof, Registry } from "@bufbuild/protobuf";
import { FeatureSet_FieldPresence as Presence } from "@bufbuild/protobuf/wkt";
import { WireType } from "../wire/constants.ts";
import { type FieldType, fieldTypeOf, isNumberType, wireTypeOf } from "./field-types.ts";
import { type AnyField, mapEntryOf, memberName, validatesUtf8 } from "./fields.ts";
import { type WellKnown, wellKnown } from "./well-known-types.ts";

export interface EnumModel {
  readonly typeName: string;
  /** In a closed enum, a number that is not declared makes its field unknown. */
  readonly closed: boolean;
  /** By number. Where several names share a number, the first. */
  readonly names: ReadonlyMap<number, string>;
  /** The declared numbers, ascending. */
  readonly numbers: readonly number[];
  /** The number of the first value, which is the default. */
  readonly first: number;
}

export interface FieldModel {
  readonly number: number;
  /** As in a path: the declared name, or `(full.name)` for an extension. */
  readonly name: string;
  /** Of one value. A map's values are its entries, and any message that is delimited by tags is a `group`. */
  readonly type: FieldType;
  /** Of one value that is not packed. */
  readonly wireType: WireType;
  /** The same, or -1 if such a tag may yet be an unknown field: for closed enums, maps and MessageSet items. */
  readonly plainWireType: number;
  readonly repeated: boolean;
  /** Whether readers accept a packed run, which they do for every repeated number. */
  readonly packable: boolean;
  /** Whether writers pack it. */
  readonly packed: boolean;
  readonly isMap: boolean;
  /** A singular field without presence, for which zero and absent are the same. */
  readonly implicit: boolean;
  readonly required: boolean;
  readonly oneof: DescOneof | null;
  /** Whether invalid UTF-8 makes the record malformed. */
  readonly validatesUtf8: boolean;
  readonly enum: EnumModel | null;
  /** The type of a message, a group or a map's entry. */
  readonly message: MessageModel | null;
}

/** A field number that occurs in a message of this type and is unknown there. */
export interface UnknownField {
  readonly typeName: string;
  readonly number: number;
}

type FieldFacts = Pick<FieldModel, "number" | "name" | "type"> &
  Partial<Omit<FieldModel, "wireType" | "plainWireType" | "packable">>;

/** Fills in the defaults and what follows from the type. All models share one property order, which keeps walks fast. */
export function fieldModel(facts: FieldFacts): FieldModel {
  const { number, name, type, repeated = false } = facts;
  const packable = repeated && isNumberType(type);
  return {
    number,
    name,
    type,
    wireType: wireTypeOf(type),
    plainWireType: facts.enum?.closed || facts.isMap || type === "group" ? -1 : wireTypeOf(type),
    repeated,
    packable,
    packed: packable && (facts.packed ?? false),
    isMap: facts.isMap ?? false,
    implicit: facts.implicit ?? false,
    required: facts.required ?? false,
    oneof: facts.oneof ?? null,
    validatesUtf8: facts.validatesUtf8 ?? false,
    enum: facts.enum ?? null,
    message: facts.message ?? null,
  };
}

type MessageFacts = Partial<Pick<MessageModel, "isMapEntry" | "isMessageSet" | "wellKnown">>;

export class MessageModel<Field extends FieldModel = FieldModel> {
  readonly typeName: string;
  /** An entry's `fields` are its key and then its value. */
  readonly isMapEntry: boolean;
  /** A MessageSet has only extensions, and writes each as a {@link MESSAGE_SET_ITEM}. */
  readonly isMessageSet: boolean;
  readonly wellKnown: WellKnown | null;
  readonly #listFields: () => readonly Field[];
  #fields: readonly Field[] | undefined;
  #byNumber: (Field | undefined)[] | undefined;

  /** `listFields` is called at first use, since types can be recursive and most types of a large schema never occur. */
  constructor(typeName: string, listFields: () => readonly Field[], facts: MessageFacts = {}) {
    this.typeName = typeName;
    this.isMapEntry = facts.isMapEntry ?? false;
    this.isMessageSet = facts.isMessageSet ?? false;
    this.wellKnown = facts.wellKnown ?? null;
    this.#listFields = listFields;
  }

  /** As declared, then the extensions. */
  get fields(): readonly Field[] {
    this.#fields ??= this.#listFields();
    return this.#fields;
  }

  field(number: number): Field | undefined {
    return (this.#byNumber ?? this.#index())[number];
  }

  /** By the number in a tag, with holes. These are its `fields`, except that a MessageSet has only its item. */
  get onWire(): readonly (FieldModel | undefined)[] {
    return this.isMessageSet ? ITEM_BY_NUMBER : (this.#byNumber ?? this.#index());
  }

  #index(): (Field | undefined)[] {
    this.#byNumber = indexByNumber(this.fields);
    return this.#byNumber;
  }
}

export const ITEM_TYPE_ID: FieldModel = fieldModel({ number: 2, name: "type_id", type: "uint32" });
export const ITEM_MESSAGE: FieldModel = fieldModel({ number: 3, name: "message", type: "bytes" });

/** `repeated group Item = 1 { uint32 type_id = 2; bytes message = 3; }`, where `type_id` is an extension's number. */
export const MESSAGE_SET_ITEM: FieldModel = fieldModel({
  number: 1,
  name: "item",
  type: "group",
  repeated: true,
  message: new MessageModel("MessageSet.Item", () => [ITEM_TYPE_ID, ITEM_MESSAGE]),
});

const ITEM_BY_NUMBER = indexByNumber([MESSAGE_SET_ITEM]);

/**
 * It uses only built-ins and always gives one kind of array. V8 inlines it into the walk, which would otherwise be
 * deoptimized whenever a new type occurs.
 */
function indexByNumber<Field extends FieldModel>(fields: readonly Field[]): (Field | undefined)[] {
  const byNumber = Object.fromEntries(Array.from(fields, (field) => [field.number, field]));
  return Object.assign(new Array(1), [undefined], byNumber);
}

/** The field that a tag stands for. A declared number with a wire type that its field cannot have stands for none. */
export function fieldFor(model: MessageModel | null, number: number, wireType: number): FieldModel | undefined {
  const field = declaredField(model, number);
  return field && acceptsWireType(field, wireType) ? field : undefined;
}

/** The field that has this number in a tag, whatever the wire type. */
export function declaredField(model: MessageModel | null, number: number): FieldModel | undefined {
  return model?.onWire[number];
}

export function acceptsWireType(field: FieldModel, wireType: number): boolean {
  return wireType === field.wireType || (wireType === WireType.DELIMITED && field.packable);
}

/** What models need of a `Schema`. They cannot import it, because a `Schema` is itself read with models. */
export interface SchemaTypes {
  readonly registry: Registry;
  messages(): DescMessage[];
  extensionsOf(message: DescMessage): DescExtension[];
}

export interface DeclaredField extends FieldModel {
  readonly desc: AnyField;
  readonly message: DeclaredMessage | null;
}

/** The model of a type that has a descriptor. */
export class DeclaredMessage extends MessageModel<DeclaredField> {
  readonly schema: SchemaTypes | null;
  readonly desc: DescMessage;

  constructor(schema: SchemaTypes | null, desc: DescMessage) {
    const listFields = (): DeclaredField[] =>
      [...desc.fields, ...(schema?.extensionsOf(desc) ?? [])].map((field) => describeField(schema, field));
    const { mapEntry, messageSetWireFormat } = desc.proto.options ?? {};
    super(desc.typeName, listFields, {
      isMapEntry: mapEntry,
      isMessageSet: messageSetWireFormat,
      wellKnown: wellKnown(desc),
    });
    this.schema = schema;
    this.desc = desc;
  }
}

const NO_SCHEMA = {};
const models = new WeakMap<object, WeakMap<DescMessage, DeclaredMessage>>();
const enums = new WeakMap<DescEnum, EnumModel>();

/** The one model of a type, with the extensions that `schema` knows. */
export function modelOf(schema: SchemaTypes | null, desc: DescMessage): DeclaredMessage {
  const known = cached(models, schema ?? NO_SCHEMA, () => new WeakMap());
  return cached(known, desc, () => new DeclaredMessage(schema, desc));
}

function describeField(schema: SchemaTypes | null, desc: AnyField): DeclaredField {
  const type = fieldTypeOf(desc);
  const isMap = desc.fieldKind === "map";
  const repeated = isMap || desc.fieldKind === "list";
  const messageDesc = isMap ? mapEntryOf(desc) : desc.message;
  const field = fieldModel({
    number: desc.number,
    name: memberName(desc),
    type,
    repeated,
    packed: desc.fieldKind === "list" && desc.packed,
    isMap,
    implicit: !repeated && desc.presence === Presence.IMPLICIT,
    required: desc.presence === Presence.LEGACY_REQUIRED,
    oneof: desc.oneof,
    validatesUtf8: type === "string" && validatesUtf8(desc),
    enum: desc.enum && !isMap ? cached(enums, desc.enum, describeEnum) : null,
  });
  return Object.assign(field, { desc, message: messageDesc ? modelOf(schema, messageDesc) : null });
}

function describeEnum({ typeName, open, values }: DescEnum): EnumModel {
  const names = new Map(values.toReversed().map(({ number, name }) => [number, name]));
  return { typeName, closed: !open, names, numbers: [...names.keys()].sort((a, b) => a - b), first: values[0].number };
}

export function cached<Key extends object, Value>(
  cache: WeakMap<Key, Value>,
  key: Key,
  create: (key: Key) => Value,
): Value {
  let value = cache.get(key);
  if (value === undefined) {
    value = create(key);
    cache.set(key, value);
  }
  return value;
}
