/**
 * ProtoJSON (https://protobuf.dev/programming-guides/json/) to the wire format, in one pass. `fromJson` of protobuf-es
 * takes the result of `JSON.parse`, in which large integers are rounded already.
 */
import { showText, utf8Text } from "../columns/text.ts";
import { isValidTime, type TimeKind } from "../columns/time.ts";
import { durationOf, timestampOf } from "../expressions/time-literals.ts";
import { MAX_DEPTH, MAX_NAME_LENGTH } from "../limits.ts";
import { Form, ValueKind } from "../reflect/json-layout.ts";
import { SpanTable } from "../reflect/span-table.ts";
import { type DeclaredMessage, ITEM_MESSAGE, ITEM_TYPE_ID, MESSAGE_SET_ITEM, modelOf } from "../schema/model.ts";
import { joinPath } from "../schema/walk.ts";
import { isText } from "../tables/json-names.ts";
import { CLOSE_LIST, CLOSE_OBJECT, JsonFault, JsonScanner, Token } from "../tables/json-scanner.ts";
import { WireType } from "../wire/constants.ts";
import { Fault, faultReason } from "../wire/fault.ts";
import type { WireWriter } from "../wire/writer.ts";
import { type JsonField, type JsonMessage, jsonMessageOf } from "./json-fields.ts";
import { expected, ScalarWriter, Written } from "./json-scalars.ts";

const encoder = new TextEncoder();
const TYPE_KEY = encoder.encode("@type");
const VALUE_KEY = encoder.encode("value");
/** The index of the member of `google.protobuf.Value` that takes each token. */
const VALUE_MEMBERS = [0, 3, 1, 2, 5, 4, 0];

export class JsonParser {
  private readonly root: JsonMessage;
  private readonly out: WireWriter;
  private readonly allowUnknown: boolean;
  private readonly scalars: ScalarWriter;
  private scanner = new JsonScanner();
  /** A stack with the slots of each open object. One holds the object's number once its field or oneof has been met. */
  private seen = new Float64Array(256);
  private top = 0;
  private objects = 0;
  /** The field that is being read at each depth. */
  private readonly path: (JsonField | null)[] = new Array(MAX_DEPTH + 2).fill(null);
  /** Where the keys of the open maps start and end in `out`. */
  private readonly keySpans: number[] = [];
  private readonly keys = new SpanTable();

  constructor(model: DeclaredMessage, out: WireWriter, allowUnknown: boolean) {
    this.root = jsonMessageOf(model);
    this.out = out;
    this.allowUnknown = allowUnknown;
    this.scalars = new ScalarWriter(out, allowUnknown);
  }

  /** Appends the scanner's next value as a message, with its fields in the order of the keys. */
  parse(scanner: JsonScanner): void {
    this.scanner = scanner;
    try {
      this.message(this.root, 0);
    } catch (fault) {
      const path = joinPath(this.path.flatMap((field) => field?.model.name ?? []));
      this.path.fill(null);
      this.top = this.keySpans.length = 0;
      throw fault instanceof JsonFault && path ? new JsonFault(`Field ${path}: ${fault.reason}`) : fault;
    }
  }

  private message(type: JsonMessage, depth: number): void {
    const { form, fields } = type;
    if (depth > MAX_DEPTH) throw new JsonFault(faultReason(Fault.DEPTH));
    if (form === Form.OBJECT) this.object(type, depth, false);
    else if (form === Form.FIRST_FIELD) this.field(fields[0], depth);
    else if (form === Form.VALUE) this.field(fields[VALUE_MEMBERS[this.scanner.token()]], depth);
    else if (form === Form.TIME) this.time(type.model.wellKnown as TimeKind);
    else if (form === Form.ANY) this.any(depth);
    else this.fieldMask(fields[0]);
  }

  private object(type: JsonMessage, depth: number, isInAny: boolean): void {
    const { scanner, path, top } = this;
    const object = ++this.objects;
    this.top += type.slots;
    if (this.top > this.seen.length) this.growSeen();
    for (let more = this.openObject(); more; more = scanner.next(CLOSE_OBJECT)) {
      scanner.key();
      const field = type.names.find(scanner);
      if (field === undefined) {
        if (isInAny && isText(scanner, TYPE_KEY)) scanner.skip();
        else this.unknownKey(type.model.typeName);
        continue;
      }
      path[depth] = field;
      if (!this.claim(top + field.slot, object)) throw new JsonFault("It is given twice.");
      if (scanner.token() === Token.NULL && (!field.takesNull || field.model.repeated)) scanner.null();
      else if (this.field(field, depth) && field.oneofSlot >= 0 && !this.claim(top + field.oneofSlot, object)) {
        throw new JsonFault(`Another member of the oneof ${field.model.oneof?.name} is set already.`);
      }
      path[depth] = null;
    }
    this.top = top;
  }

  private openObject(): boolean {
    if (this.scanner.token() !== Token.OBJECT) throw expected(this.scanner, "an object");
    return this.scanner.open(CLOSE_OBJECT);
  }

  private claim(slot: number, object: number): boolean {
    if (this.seen[slot] === object) return false;
    this.seen[slot] = object;
    return true;
  }

  private growSeen(): void {
    const { seen } = this;
    this.seen = new Float64Array(2 * this.top);
    this.seen.set(seen);
  }

  private unknownKey(typeName: string): void {
    if (!this.allowUnknown) throw new JsonFault(`${typeName} has no field ${showText(this.scanner.textBytes())}.`);
    this.scanner.skip();
  }

  /** Says whether the value was kept. */
  private field(field: JsonField, depth: number): boolean {
    if (!field.model.repeated) return this.value(field, depth);
    if (field.model.isMap) this.map(field, depth + 1);
    else this.list(field, depth);
    return true;
  }

  private value(field: JsonField, depth: number, keepsZero: boolean = false): boolean {
    const { out } = this;
    const { number, wireType, implicit } = field.model;
    if (field.kind !== ValueKind.MESSAGE) {
      const start = out.length;
      out.tag(number, wireType);
      const written = this.scalars.value(this.scanner, field);
      if (written === Written.IGNORED || (written === Written.ZERO && implicit && !keepsZero)) out.length = start;
      return written !== Written.IGNORED;
    }
    if (field.isSetItem) {
      out.tag(MESSAGE_SET_ITEM.number, WireType.START_GROUP).tag(ITEM_TYPE_ID.number, WireType.VARINT).varint(number);
      this.delimited(ITEM_MESSAGE.number, field.message, depth + 1);
      out.tag(MESSAGE_SET_ITEM.number, WireType.END_GROUP);
    } else if (wireType === WireType.START_GROUP) {
      out.tag(number, wireType);
      this.message(field.message, depth + 1);
      out.tag(number, WireType.END_GROUP);
    } else this.delimited(number, field.message, depth + 1);
    return true;
  }

  private delimited(number: number, type: JsonMessage, depth: number): void {
    const start = this.out.open(number);
    this.message(type, depth);
    this.out.close(start);
  }

  private list(field: JsonField, depth: number): void {
    const { scanner, out } = this;
    if (scanner.token() !== Token.LIST) throw expected(scanner, "an array");
    if (!field.model.packed) {
      for (let more = scanner.open(CLOSE_LIST); more; more = scanner.next(CLOSE_LIST)) this.value(field, depth);
      return;
    }
    const before = out.length;
    const start = out.open(field.model.number);
    for (let more = scanner.open(CLOSE_LIST); more; more = scanner.next(CLOSE_LIST)) this.scalars.value(scanner, field);
    if (out.length === start) out.length = before;
    else out.close(start);
  }

  private map(field: JsonField, depth: number): void {
    const { scanner, out, keySpans } = this;
    const [key, value] = field.message.fields;
    const first = keySpans.length;
    for (let more = this.openObject(); more; more = scanner.next(CLOSE_OBJECT)) {
      if (depth > MAX_DEPTH) throw new JsonFault(faultReason(Fault.DEPTH));
      const before = out.length;
      const start = out.open(field.model.number);
      const written = scanner.at;
      scanner.key();
      out.tag(1, key.model.wireType);
      this.scalars.key(scanner, key, written);
      const keyBytes = out.length - start;
      if (this.value(value, depth, true)) {
        const size = out.length - start;
        const moved = out.close(start).length - size;
        keySpans.push(moved, moved + keyBytes);
      } else out.length = before;
    }
    if (keySpans.length > first + 2) this.checkKeys(first);
    keySpans.length = first;
  }

  private checkKeys(first: number): void {
    const { keySpans, keys } = this;
    keys.reset((keySpans.length - first) / 2);
    for (let index = first; index < keySpans.length; index += 2) {
      const entry = (index - first) / 2 + 1;
      const earlier = keys.intern(this.out.bytes, keySpans[index], keySpans[index + 1], entry);
      if (earlier !== entry) throw new JsonFault(`Entries ${earlier} and ${entry} of a map have the same key.`);
    }
  }

  private any(depth: number): void {
    const { out } = this;
    const type = this.anyType();
    if (type === null) return;
    if (depth >= MAX_DEPTH) throw new JsonFault(faultReason(Fault.DEPTH));
    const before = out.length;
    const start = out.open(2);
    if (type.isSpecial) this.specialInAny(type, depth + 1);
    else this.object(type, depth + 1, true);
    if (out.length === start) out.length = before;
    else out.close(start);
  }

  /** Writes the URL, which any key may hold, and goes back to the start. An empty object is passed over and gives null. */
  private anyType(): JsonMessage | null {
    const { scanner, out } = this;
    const { at, lineEnds } = scanner;
    if (!this.openObject()) return null;
    let url: string | undefined;
    do {
      scanner.key();
      if (!isText(scanner, TYPE_KEY)) scanner.skip();
      else if (url !== undefined) throw new JsonFault('"@type" is given twice.');
      else {
        url = this.string("a type URL");
        out.delimited(1, scanner.text, scanner.textStart, scanner.textEnd);
      }
    } while (scanner.next(CLOSE_OBJECT));
    if (url === undefined) throw new JsonFault('An Any needs the key "@type".');
    const model = this.typeAt(url);
    scanner.at = at;
    scanner.lineEnds = lineEnds;
    return jsonMessageOf(model);
  }

  private typeAt(url: string): DeclaredMessage {
    const { schema } = this.root.model;
    const name = url.slice(url.lastIndexOf("/") + 1);
    const desc = schema?.registry.getMessage(name);
    if (!desc)
      throw new JsonFault(`The schema has no message ${JSON.stringify(name.slice(0, MAX_NAME_LENGTH))} for this Any.`);
    return modelOf(schema, desc);
  }

  private specialInAny(type: JsonMessage, depth: number): void {
    const { scanner } = this;
    let hasValue = false;
    for (let more = this.openObject(); more; more = scanner.next(CLOSE_OBJECT)) {
      scanner.key();
      if (isText(scanner, TYPE_KEY)) scanner.skip();
      else if (!isText(scanner, VALUE_KEY)) this.unknownKey(`An Any of ${type.model.typeName}`);
      else if (hasValue) throw new JsonFault('"value" is given twice.');
      else {
        hasValue = true;
        this.message(type, depth);
      }
    }
    if (!hasValue) throw new JsonFault(`An Any of ${type.model.typeName} needs the key "value".`);
  }

  private time(kind: TimeKind): void {
    const { scanner, out } = this;
    const what = kind === "timestamp" ? 'a time such as "2027-01-04T09:30:00Z"' : 'a duration such as "1.5s"';
    const start = scanner.at;
    const text = this.string(what);
    // Expressions take more spellings than ProtoJSON does.
    const time =
      kind === "duration" ? durationOf(text) : text[10] === "T" && !text.endsWith("z") ? timestampOf(text) : undefined;
    if (!time || !isValidTime(kind, time.seconds, time.nanos)) throw expected(scanner, what, start);
    const { seconds, nanos } = time;
    if (seconds !== 0) out.tag(1, WireType.VARINT).varint(seconds, Math.floor(seconds / 2 ** 32));
    if (nanos !== 0) out.tag(2, WireType.VARINT).varint(nanos, nanos >> 31);
  }

  private fieldMask({ model }: JsonField): void {
    const start = this.scanner.at;
    const what = "paths in camel case";
    const text = this.string(what);
    if (text.includes("_")) throw expected(this.scanner, what, start);
    for (const path of text === "" ? [] : text.split(",")) {
      this.out.delimited(
        model.number,
        encoder.encode(path.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`)),
      );
    }
  }

  private string(what: string): string {
    const { scanner } = this;
    if (scanner.token() !== Token.STRING) throw expected(scanner, what);
    scanner.string();
    return utf8Text(scanner.textBytes());
  }
}
