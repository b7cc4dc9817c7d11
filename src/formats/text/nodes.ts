/** Describes one batch to the writer: a node for each column that has a value, with the punctuation of its place. */
import { hasSetBit } from "../../columns/prune.ts";
import type { Column, DataType } from "../../columns/types.ts";
import type { FormatOptions, Piece } from "../types.ts";
import { escapeTable, NAME_ENTRY_BYTES, NODE_BYTES, NODE_KINDS, Node, type NodeKind } from "./layout.ts";
import { nameTable } from "./names.ts";
import { prepareColumn } from "./prepare.ts";
import { ESCAPES } from "./spelling.ts";
import { returnWriter, takeWriter, type Writer } from "./writer.ts";

/** JSON on its own, or within a quoted CSV cell. */
export interface Dialect {
  readonly quote: string;
  readonly string: "string" | "stringInCell";
  readonly json: "json" | "jsonInCell";
}

export const JSON_TEXT: Dialect = { quote: '"', string: "string", json: "json" };
export const JSON_IN_CELL: Dialect = { quote: '""', string: "stringInCell", json: "jsonInCell" };

/** A column in its place in the text. */
export interface Slot {
  /** With none, only `before` and `after` are written. */
  readonly column: Column | null;
  readonly before: string;
  readonly after: string;
  /** Written in place of all of it for a null. */
  readonly ifNull: string;
  /** The dialect of the value and of all within it. */
  readonly dialect: Dialect;
  readonly isKey?: boolean;
  /** `RAW_CELL` or `GUARDED_CELL` for a whole CSV cell. */
  readonly cell?: number;
}

/** The JSON brackets of each container. */
const BRACKETS: Partial<Record<DataType["kind"], string>> = { struct: "{}", map: "{}", list: "[]" };
/** The kinds that JSON does not quote, as values. */
const BARE: ReadonlySet<DataType["kind"]> = new Set(["bool", "int32", "uint32", "float32", "float64", "json"]);

export function hasValue({ length, validity }: Column): boolean {
  return length > 0 && (validity === null || hasSetBit(validity));
}

/** The members of a JSON object. Those that are null throughout cost nothing from here on. */
export function memberSlots(fields: readonly { name: string }[], columns: readonly Column[], dialect: Dialect): Slot[] {
  const slots: Slot[] = [];
  columns.forEach((column, index) => {
    if (!hasValue(column)) return;
    const before = `${dialect.quote}${ESCAPES[dialect.string](fields[index].name)}${dialect.quote}:`;
    slots.push({ column, before, after: ",", ifNull: "", dialect });
  });
  return slots;
}

/** Writes each row as `open`, its slots less their last comma, and `close`. */
export function* writeRows(
  rows: number,
  open: string,
  slots: readonly Slot[],
  close: string,
  options: FormatOptions,
): Generator<Piece> {
  const writer = takeWriter();
  const nodes = new NodeBuilder(writer, options);
  const root = writer.allocate(NODE_BYTES);
  nodes.describeBare(root, "struct", open, close);
  nodes.addChildren(root, slots);
  let { escapedStrings } = nodes;
  for (const text of writer.write(root, rows)) {
    yield { ...text, escapedStrings };
    escapedStrings = 0;
  }
  returnWriter(writer);
}

class NodeBuilder {
  escapedStrings = 0;
  readonly #writer: Writer;
  readonly #options: FormatOptions;

  constructor(writer: Writer, options: FormatOptions) {
    this.#writer = writer;
    this.#options = options;
  }

  /** A node with no column of its own. */
  describeBare(node: number, kind: NodeKind, prefix: string, suffix: string): void {
    this.#writer.set(node, Node.kind, NODE_KINDS.indexOf(kind));
    this.#writer.set(node, Node.validity, 0);
    this.#writer.setPrefix(node, prefix);
    this.#writer.setShortText(node, Node.suffix, suffix);
  }

  addChildren(parent: number, slots: readonly Slot[]): void {
    const first = this.#writer.allocate(slots.length * NODE_BYTES);
    this.#writer.set(parent, Node.first, first);
    this.#writer.set(parent, Node.last, first + slots.length * NODE_BYTES);
    for (let index = 0; index < slots.length; index++) this.#describe(first + index * NODE_BYTES, slots[index]);
  }

  #describe(node: number, slot: Slot): void {
    const writer = this.#writer;
    const { before, after, ifNull, dialect, cell } = slot;
    if (!slot.column) {
      this.describeBare(node, "nothing", before, after);
      return;
    }
    const { column, escaped } = prepareColumn(slot.column, this.#options);
    this.escapedStrings += escaped;
    const [open, close] = delimiters(column.type, slot);
    writer.setPrefix(node, before + open);
    writer.setShortText(node, Node.suffix, close + after);
    writer.setShortText(node, Node.ifNull, ifNull);
    writer.setShortText(node, Node.quote, cell === undefined ? dialect.quote : "");
    writer.set(node, Node.escapes, cell ?? escapeTable(column.type.kind === "json" ? dialect.json : dialect.string));
    writer.setArray(node, Node.validity, column.validity, (column.length + 7) >>> 3);
    writer.setArray(node, Node.offsets, column.offsets, column.length + 1);
    writer.set(node, Node.kind, NODE_KINDS.indexOf(this.#addValues(node, column, dialect)));
  }

  #addValues(node: number, { type, length, offsets, values, children }: Column, dialect: Dialect): NodeKind {
    const writer = this.#writer;
    const element = (column: Column): Slot => ({ column, before: "", after: ",", ifNull: "null,", dialect });
    switch (type.kind) {
      case "bool":
        writer.setArray(node, Node.values, values, (length + 7) >>> 3);
        return "bool";
      case "enum":
      case "oneof": {
        const table = nameTable(type.names);
        const first = writer.setArray(node, Node.first, table, table.length);
        writer.set(node, Node.last, first + type.names.size * NAME_ENTRY_BYTES);
        writer.setArray(node, Node.values, values, length);
        return "name";
      }
      case "string":
      case "json":
      case "bytes":
      case "message":
        writer.setArray(node, Node.values, values, (offsets as Int32Array)[length]);
        return type.kind === "string" || type.kind === "json" ? "text" : "bytes";
      case "timestamp":
      case "duration":
        writer.setArray(node, Node.values, children[0].values, length);
        writer.setArray(node, Node.first, children[1].values, length);
        return type.kind;
      case "struct":
        this.addChildren(node, memberSlots(type.fields, children, dialect));
        return "struct";
      case "list":
        this.addChildren(node, children.map(element));
        return "list";
      case "map": {
        const [key, value] = children[0].children.map(element);
        this.addChildren(node, [{ ...key, after: ":", isKey: true }, value]);
        return "list";
      }
      default:
        writer.setArray(node, Node.values, values, length);
        return type.kind;
    }
  }
}

/** What opens and closes every value of a type. A cell of text quotes itself, and only where it must. */
function delimiters({ kind }: DataType, { dialect, isKey, cell }: Slot): readonly [string, string] {
  const brackets = BRACKETS[kind];
  if (brackets) return cell === undefined ? [brackets[0], brackets[1]] : [`"${brackets[0]}`, `${brackets[1]}"`];
  const quote = cell === undefined && (isKey || !BARE.has(kind)) ? dialect.quote : "";
  return [quote, quote];
}
