/**
 * The protobuf text format: https://protobuf.dev/reference/protobuf/textformat-spec/
 *
 * `fromText` of protobuf-es 2.17 passes the same conformance tests, but cannot stand in for this parser. It turns bytes
 * that are not UTF-8 in a proto2 string into U+FFFD, writes a MessageSet's extensions as plain fields, which the decoder
 * counts as unknown, and gives errors no line or column. It also took 2.3 times as long on a trace of 7.7 MB.
 */
import { MAX_DEPTH } from "../limits.ts";
import { type DeclaredField, type DeclaredMessage, modelOf } from "../schema/model.ts";
import { didYouMean } from "../suggest.ts";
import { countInvalidBytes } from "../utf8.ts";
import { WireType } from "../wire/cursor.ts";
import { WireWriter } from "../wire/writer.ts";
import { MessageTree, NONE, type ParsedMessage } from "./message.ts";
import { readNumber } from "./text-scalars.ts";
import { TextScanner } from "./text-scanner.ts";
import { writeMessage } from "./write.ts";

/** One message, from text to binary. Required fields may be missing. Errors are `data`, with line and column. */
export function textToBinary(type: DeclaredMessage, text: Uint8Array): Uint8Array {
  const parsed = parseText(new MessageTree(), type, text);
  const out = new WireWriter(2 * parsed.bytes.length);
  writeMessage(out, type, parsed);
  return out.finish();
}

/** Adds the message to `tree`. */
export function parseText(tree: MessageTree, model: DeclaredMessage, text: Uint8Array): ParsedMessage {
  const parser = new TextParser(tree, text);
  const node = tree.newMessage();
  while (!parser.scanner.atEnd) parser.field({ model, node }, 0);
  return { tree, message: node, bytes: parser.values.finish() };
}

/** A message that is being parsed, and its node in the tree. */
interface OpenMessage {
  readonly model: DeclaredMessage;
  readonly node: number;
}

const textNames = new WeakMap<DeclaredMessage, Map<string, DeclaredField>>();
const encoder = new TextEncoder();

function fieldsByName(model: DeclaredMessage): Map<string, DeclaredField> {
  let names = textNames.get(model);
  if (!names) {
    names = new Map();
    for (const field of model.fields) {
      const { desc } = field;
      names.set(desc.kind === "extension" ? `[${desc.typeName}]` : desc.name, field);
      // A group also goes by the name of its type.
      const group = field.type === "group" && desc.kind === "field" && field.message?.desc.name;
      if (group && group.toLowerCase() === desc.name) names.set(group, field);
      // So does the extension of a MessageSet that is declared inside its own type.
      const item = model.isMessageSet && field.message?.typeName;
      if (item && item === desc.parent?.typeName) names.set(`[${item}]`, field);
    }
    textNames.set(model, names);
  }
  return names;
}

class TextParser {
  readonly scanner: TextScanner;
  /** Every scalar, encoded, with no tags. */
  readonly values = new WireWriter(64);
  readonly tree: MessageTree;

  constructor(tree: MessageTree, text: Uint8Array) {
    this.tree = tree;
    this.scanner = new TextScanner(text);
  }

  /** `message` is null under a reserved name, where only the syntax is checked. */
  field(message: OpenMessage | null, depth: number): void {
    const { scanner } = this;
    const at = scanner.position;
    const name = scanner.accept("[") ? `[${scanner.bracketedName()}]` : scanner.word("a field name");
    const field = message && fieldsByName(message.model).get(name);
    if (message && field) {
      this.#checkUnset(message, field, at);
      if (field.message) scanner.accept(":");
      else scanner.expect(":");
      if (!field.repeated && scanner.at("[")) throw scanner.error(`${field.name} is not repeated and takes no list.`);
      if (scanner.at("[")) this.#list(() => this.#value(message, field, depth));
      else this.#value(message, field, depth);
    } else if (!message || message.model.desc.proto.reservedName.includes(name)) {
      scanner.accept(":");
      if (scanner.at("[")) this.#list(() => this.#skipValue(depth));
      else this.#skipValue(depth);
    } else if (message.model.wellKnown === "any" && name.includes("/")) {
      this.#expandedAny(message, name.slice(1, -1), at, depth);
    } else {
      const nearest = didYouMean(name, fieldsByName(message.model).keys());
      throw scanner.error(`${message.model.desc.typeName} has no field "${name}".${nearest}`, at);
    }
    if (!scanner.accept(",")) scanner.accept(";");
  }

  #checkUnset(message: OpenMessage, field: DeclaredField, at: number): void {
    if (field.repeated) return;
    if (this.tree.find(message.node, field.number) !== NONE)
      throw this.scanner.error(`${field.name} is not repeated, but is given twice.`, at);
    const rival = message.model.field(this.tree.memberSet(message.node, field))?.name;
    if (rival) throw this.scanner.error(`${rival} and ${field.name} are both in the oneof ${field.oneof?.name}.`, at);
  }

  #list(element: () => void): void {
    const { scanner } = this;
    scanner.expect("[");
    if (scanner.accept("]")) return;
    do element();
    while (scanner.accept(","));
    scanner.expect("]");
  }

  #value(message: OpenMessage, field: DeclaredField, depth: number): void {
    const { scanner, values, tree } = this;
    if (field.message) {
      this.#block({ model: field.message, node: tree.add(message.node, field) }, depth + 1);
      return;
    }
    const at = scanner.position;
    const start = values.length;
    if (field.wireType === WireType.DELIMITED) scanner.string(values);
    else readNumber(scanner, field, values);
    if (field.validatesUtf8 && countInvalidBytes(values.bytes, start, values.length) > 0) {
      throw scanner.error(`The string in ${field.name} is not valid UTF-8.`, at);
    }
    tree.addSpan(message.node, field, start, values.length);
  }

  #skipValue(depth: number): void {
    const { scanner } = this;
    if (scanner.at("{") || scanner.at("<")) this.#block(null, depth + 1);
    else if (scanner.atString) scanner.string(this.values);
    else {
      scanner.accept("-");
      scanner.word("a value");
    }
  }

  #block(message: OpenMessage | null, depth: number): void {
    const { scanner } = this;
    const at = scanner.position;
    if (depth > MAX_DEPTH) throw scanner.error(`Messages nest more than ${MAX_DEPTH} deep.`);
    const close = scanner.accept("<") ? ">" : "}";
    if (close === "}") scanner.expect("{");
    while (!scanner.accept(close)) {
      if (scanner.atEnd) throw scanner.error(`The text ends before the "${close}" that closes this message.`, at);
      this.field(message, depth);
    }
  }

  #expandedAny(any: OpenMessage, url: string, at: number, depth: number): void {
    const { scanner, values, tree } = this;
    const { schema, fields } = any.model;
    if (/%(?![\da-f]{2})/i.test(url)) throw scanner.error("A % in a type URL must be followed by two hex digits.", at);
    const name = url.slice(url.lastIndexOf("/") + 1);
    const desc = schema?.registry.getMessage(name);
    if (!desc) throw scanner.error(`The schema has no message "${name}" for this Any.`, at);
    for (const field of fields) this.#checkUnset(any, field, at);
    const payload = { model: modelOf(schema, desc), node: tree.newMessage() };
    scanner.accept(":");
    this.#block(payload, depth + 1);
    const start = values.length;
    const middle = values.raw(encoder.encode(url)).length;
    writeMessage(values, payload.model, { tree, message: payload.node, bytes: values.finish() });
    tree.addSpan(any.node, fields[0], start, middle);
    tree.addSpan(any.node, fields[1], middle, values.length);
  }
}
