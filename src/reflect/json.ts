/** Messages as JSON text, in UTF-8. docs/text-formats.md lists how JSONL's dialect differs from ProtoJSON. */
import { showText } from "../columns/text.ts";
import type { TimeKind } from "../columns/time.ts";
import { MAX_DEPTH } from "../limits.ts";
import type { DeclaredMessage } from "../schema/model.ts";
import { joinPath, type LocatedFault } from "../schema/walk.ts";
import { literal, type TextBuffer } from "../spelling/text-buffer.ts";
import { Fault, faultReason } from "../wire/fault.ts";
import { FieldHeader } from "../wire/field-header.ts";
import { AnyTypes } from "./any-types.ts";
import {
  type FieldLayout,
  Form,
  type JsonDialect,
  layoutOf,
  type MessageLayout,
  type QuotedNames,
  ValueKind,
} from "./json-layout.ts";
import {
  CLOSE_LIST,
  CLOSE_OBJECT,
  COLON,
  COMMA,
  JsonWriter,
  NOT_FINITE_64,
  NULL,
  OPEN_LIST,
  OPEN_OBJECT,
  QUOTE,
  TRUE,
} from "./json-writer.ts";
import { MessageTree, NONE } from "./message.ts";
import { MessageReader } from "./read.ts";
import { SpanTable } from "./span-table.ts";

const TYPE_KEY = literal('"@type":');
const VALUE_KEY = literal('"value":');
const UNDERSCORE = 0x5f;
const LOWER_CASE_BIT = 0x20;

/** Growing a tree for each column would cost more than filling it. */
const sharedTree = new MessageTree();

/**
 * Prints messages of one type that lie in one buffer. Each is parsed into a tree first, since fields can be replaced or
 * merged. An absent value, `NONE`, is printed as empty or zero. The hot members use `private`, which V8 reads faster.
 */
export class JsonPrinter {
  readonly writer: JsonWriter;
  private readonly text: TextBuffer;
  private readonly bytes: Uint8Array;
  /** Where `text` has its copy of `bytes`. */
  private readonly loaded: number;
  private readonly root: MessageLayout;
  private readonly tree = sharedTree;
  private readonly reader = new MessageReader(sharedTree);
  private readonly header = new FieldHeader();
  private readonly keys = new SpanTable();
  private readonly anyTypes: AnyTypes;
  /** The path of a problem, innermost step first. */
  private readonly steps: string[] = [];

  constructor(model: DeclaredMessage, dialect: JsonDialect, bytes: Uint8Array, text: TextBuffer) {
    this.writer = new JsonWriter(text, dialect === "protoJson");
    this.text = text;
    this.bytes = bytes;
    this.loaded = text.load(bytes);
    this.root = layoutOf(model, dialect);
    this.anyTypes = new AnyTypes(model.schema);
    // The last printer may have been stopped by a limit.
    this.tree.clear();
  }

  /** Prints the message in a span of the buffer, or gives why it is malformed or has no spelling. */
  print(start: number, end: number): Omit<LocatedFault, "offset"> | null {
    const { writer, root } = this;
    const message = this.read(root, start, end, 0);
    if (message !== NONE) this.message(root, message, 0);
    this.tree.clear();
    const reason = writer.problem;
    if (reason === null) return null;
    writer.problem = null;
    return { reason, path: joinPath(this.steps.splice(0).reverse()) };
  }

  private read({ model }: MessageLayout, start: number, end: number, depth: number): number {
    const message = depth > MAX_DEPTH ? NONE : this.reader.read(model, this.bytes, start, end, depth);
    if (message !== NONE) return message;
    const { reason, path } = depth > MAX_DEPTH ? { reason: faultReason(Fault.DEPTH), path: "" } : this.reader.fault;
    this.writer.problem = reason;
    if (path) this.steps.push(path);
    return NONE;
  }

  private message(layout: MessageLayout, message: number, depth: number): void {
    if (layout.form !== Form.OBJECT) {
      this.special(layout, message, depth);
      return;
    }
    this.text.putByte(OPEN_OBJECT);
    if (this.writer.isProtoJson) this.setMembers(layout, message, depth);
    else this.allMembers(layout, message, depth);
    this.writer.close(CLOSE_OBJECT);
  }

  /** For ProtoJSON: by number, without the defaults of fields that have no presence. */
  private setMembers({ byNumber }: MessageLayout, message: number, depth: number): void {
    const { tree } = this;
    for (let first = tree.firstField(message); first !== NONE; first = tree.nextField(first)) {
      const field = byNumber[tree.number(first)];
      if (field.model.implicit && this.isZero(field, first)) continue;
      if (!this.member(field, first, depth)) return;
    }
  }

  /** For JSONL: as declared, and without only the fields that are null. */
  private allMembers({ fields }: MessageLayout, message: number, depth: number): void {
    const { tree } = this;
    let node = tree.firstField(message);
    for (let index = 0; index < fields.length; index++) {
      const field = fields[index];
      if (index > 0 && field.number < fields[index - 1].number) node = tree.firstField(message);
      while (node !== NONE && tree.number(node) < field.number) node = tree.nextField(node);
      if (tree.number(node) === field.number) this.member(field, node, depth);
      else if (field.model.repeated || field.model.implicit) this.member(field, NONE, depth);
    }
  }

  private member(field: FieldLayout, first: number, depth: number): boolean {
    this.text.put(field.key);
    this.field(field, first, depth);
    this.text.putByte(COMMA);
    if (this.writer.problem === null) return true;
    this.steps.push(field.model.name);
    return false;
  }

  private field(field: FieldLayout, first: number, depth: number): void {
    if (!field.model.repeated) this.value(field, first, depth);
    else if (field.model.isMap) this.map(field.message, first, depth + 1);
    else this.list(field, first, depth);
  }

  private value(field: FieldLayout, value: number, depth: number): void {
    const { tree, loaded } = this;
    const { kind } = field;
    if (kind === ValueKind.MESSAGE) this.message(field.message, value, depth + 1);
    else if (kind === ValueKind.STRING) {
      this.writer.string(loaded + tree.start(value), loaded + tree.end(value), field.model.validatesUtf8);
    } else if (kind === ValueKind.BYTES) this.writer.base64(loaded + tree.start(value), loaded + tree.end(value));
    else this.number(field, this.readNumber(field, value));
  }

  private number({ kind, names }: FieldLayout, { low, high }: FieldHeader): void {
    if (kind === ValueKind.ENUM) this.writer.name(names as QuotedNames, low);
    else this.writer.number(kind, low, high);
  }

  private readNumber({ model }: FieldLayout, value: number): FieldHeader {
    const { header, tree } = this;
    if (value !== NONE) header.readValue(this.bytes, tree.start(value), tree.end(value), model.wireType);
    else {
      header.low = model.enum === null ? 0 : model.enum.first;
      header.high = 0;
    }
    return header;
  }

  private isZero(field: FieldLayout, value: number): boolean {
    const { kind } = field;
    if (kind >= ValueKind.STRING) return this.tree.start(value) === this.tree.end(value);
    const { low, high } = this.readNumber(field, value);
    // The bits of a varint beyond its field's width are dropped.
    return low === 0 && (high === 0 || kind <= ValueKind.UINT32 || kind >= ValueKind.ENUM);
  }

  private list(field: FieldLayout, first: number, depth: number): void {
    const { text, tree, header, writer } = this;
    const { packable, wireType } = field.model;
    text.putByte(OPEN_LIST);
    for (let value = first; value !== NONE && writer.problem === null; value = tree.nextValue(value)) {
      if (!packable) {
        this.value(field, value, depth);
        text.putByte(COMMA);
        continue;
      }
      for (let at = tree.start(value), end = tree.end(value); at < end; ) {
        at = header.readValue(this.bytes, at, end, wireType) | 0;
        this.number(field, header);
        text.putByte(COMMA);
      }
    }
    writer.close(CLOSE_LIST);
  }

  private map({ fields }: MessageLayout, first: number, depth: number): void {
    const { text, tree, writer } = this;
    if (tree.nextValue(first) !== NONE) this.dropReplaced(fields[0], first);
    text.putByte(OPEN_OBJECT);
    for (let entry = first; entry !== NONE && writer.problem === null; entry = tree.nextValue(entry)) {
      const start = text.out;
      this.fieldOf(entry, fields[0], depth);
      writer.quoteKey(start);
      text.putByte(COLON);
      this.fieldOf(entry, fields[1], depth);
      text.putByte(COMMA);
    }
    writer.close(CLOSE_OBJECT);
  }

  /** Of equal keys, the first gives the place and the last the value. They are compared as text, which is taken back. */
  private dropReplaced(key: FieldLayout, first: number): void {
    const { text, tree, keys, writer } = this;
    const { out } = text;
    const { escaped } = writer;
    let count = 0;
    for (let entry = first; entry !== NONE; entry = tree.nextValue(entry)) count++;
    keys.reset(count);
    for (let before = NONE, entry = first; entry !== NONE; entry = tree.nextValue(before)) {
      const start = text.out;
      this.fieldOf(entry, key, 0);
      const earlier = keys.intern(text.bytes, start, text.out, entry);
      if (earlier === entry) before = entry;
      else tree.replaceEntry(earlier, before);
    }
    text.out = out;
    writer.escaped = escaped;
  }

  private fieldOf(message: number, field: FieldLayout, depth: number): void {
    this.field(field, this.tree.find(message, field.number), depth);
  }

  private special(layout: MessageLayout, message: number, depth: number): void {
    const { form, fields } = layout;
    if (form === Form.FIRST_FIELD) this.fieldOf(message, fields[0], depth);
    else if (form === Form.VALUE) this.jsonValue(layout, this.tree.firstField(message), depth);
    else if (form === Form.TIME) this.time(layout, message);
    else if (form === Form.ANY) this.any(layout, message, depth);
    else if (form === Form.FIELD_MASK) this.fieldMask(fields[0], this.tree.firstField(message));
    else this.text.put(TRUE);
  }

  /** A `google.protobuf.Value`, given the member of its oneof. */
  private jsonValue({ byNumber }: MessageLayout, member: number, depth: number): void {
    const { writer } = this;
    const field = member === NONE ? null : byNumber[this.tree.number(member)];
    if (field === null || field.model.enum !== null) this.text.put(NULL);
    else this.value(field, member, depth);
    if (!writer.isProtoJson) return;
    if (field === null) writer.problem = "A Value has no kind.";
    else if (field.kind === ValueKind.FLOAT64 && (this.header.high & NOT_FINITE_64) === NOT_FINITE_64) {
      writer.problem = "A Value holds NaN or an infinity, which JSON has no number for.";
    }
  }

  private time({ model, fields }: MessageLayout, message: number): void {
    const { low, high } = this.readNumber(fields[0], this.tree.find(message, 1));
    const nanos = this.readNumber(fields[1], this.tree.find(message, 2)).low;
    this.writer.time(model.wellKnown as TimeKind, low, high, nanos);
  }

  private any({ fields }: MessageLayout, message: number, depth: number): void {
    const { text, tree, writer } = this;
    const url = tree.find(message, 1);
    const value = tree.find(message, 2);
    text.putByte(OPEN_OBJECT);
    if (!this.isZero(fields[0], url) || !this.isZero(fields[1], value)) {
      text.put(TYPE_KEY);
      this.value(fields[0], url, depth);
      text.putByte(COMMA);
      const layout = this.anyTypes.find(this.bytes, tree.start(url), tree.end(url));
      if (layout === null || layout.form !== Form.OBJECT) text.put(VALUE_KEY);
      if (layout === null) this.value(fields[1], value, depth);
      else this.payload(layout, value, depth + 1);
    }
    writer.close(CLOSE_OBJECT);
  }

  private payload(layout: MessageLayout, value: number, depth: number): void {
    const message = this.read(layout, this.tree.start(value), this.tree.end(value), depth);
    if (message !== NONE && layout.form === Form.OBJECT) this.setMembers(layout, message, depth);
    else if (message !== NONE) this.special(layout, message, depth);
    if (this.writer.problem !== null) this.steps.push(`(${layout.model.typeName})`);
  }

  private fieldMask(paths: FieldLayout, first: number): void {
    const { text, tree, writer } = this;
    const start = text.out;
    for (let path = first; path !== NONE && writer.problem === null; path = tree.nextValue(path)) {
      // Each path is written as a string, whose opening mark becomes a comma and whose closing one is dropped.
      const at = text.out;
      this.value(paths, path, 0);
      if (writer.problem !== null) return;
      if (path !== first) text.bytes[at] = COMMA;
      text.out = toCamelCase(text.bytes, at + 1, text.out - 1);
      if (text.out >= 0) continue;
      text.out = start;
      const shown = showText(this.bytes.subarray(tree.start(path), tree.end(path)));
      writer.problem = `The path ${shown} of a FieldMask would not read back from camel case.`;
    }
    if (first === NONE) text.putByte(QUOTE);
    text.putByte(QUOTE);
  }
}

/** Works in place, and gives the new end. It gives -1 for a capital, or an underscore before no small letter. */
function toCamelCase(bytes: Uint8Array, start: number, end: number): number {
  let to = start;
  for (let at = start; at < end; at++) {
    const isJoined = bytes[at] === UNDERSCORE;
    const byte = isJoined ? bytes[++at] ^ LOWER_CASE_BIT : bytes[at];
    if (isJoined !== (byte >= 0x41 && byte <= 0x5a)) return -1;
    bytes[to++] = byte;
  }
  return to;
}
