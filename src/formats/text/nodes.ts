/** Describes one batch to the writer: a node for each column that has a value, with the punctuation of its place. */
import { hasSetBit } from "../../columns/prune.ts";
import type { Column, DataType } from "../../columns/types.ts";
import type { FormatOptions, Piece } from "../format.ts";
import { escapeTable, NAME_ENTRY_BYTES, NODE_BYTES, NODE_KINDS, Node, type NodeKind } from "./layout.ts";
import { nameTable } from "./names.ts";
import { prepareColumn } from "./prepare.ts";
import { ESCAPES, shortText } from "./spelling.ts";
import { type Writer, withWriter } from "./writer.ts";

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
const utf8 = new TextEncoder();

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
export function writeRows(
  rows: number,
  open: string,
  slots: readonly Slot[],
  close: string,
  options: FormatOptions,
): Piece {
  return withWriter((writer) => {
    const nodes = new NodeBuilder(writer, options);
    const root = writer.allocate(NODE_BYTES);
    nodes.store(root, { kind: "struct", prefix: open, suffix: close, ...nodes.addAll(slots) });
    return { ...writer.write(root, rows), escapedStrings: nodes.escapedStrings };
  });
}

type Addresses = Partial<Record<"validity" | "values" | "offsets" | "first" | "last" | "escapes", number>>;
type Contents = Addresses & { readonly kind: NodeKind };
type NodeData = Contents & Record<"prefix" | "suffix", string> & Partial<Record<"ifNull" | "quote", string>>;

class NodeBuilder {
  escapedStrings = 0;
  readonly #writer: Writer;
  readonly #options: FormatOptions;

  constructor(writer: Writer, options: FormatOptions) {
    this.#writer = writer;
    this.#options = options;
  }

  addAll(slots: readonly Slot[]): Addresses {
    const first = this.#writer.allocate(slots.length * NODE_BYTES);
    for (const [index, slot] of slots.entries()) this.store(first + index * NODE_BYTES, this.#node(slot));
    return { first, last: first + slots.length * NODE_BYTES };
  }

  store(address: number, node: NodeData): void {
    const text = utf8.encode(node.prefix);
    const prefix = this.#writer.copy(text, text.length);
    const { view } = this.#writer;
    view.setUint32(address + Node.kind, NODE_KINDS.indexOf(node.kind), true);
    view.setUint32(address + Node.prefix, prefix, true);
    view.setUint32(address + Node.prefixLength, text.length, true);
    for (const member of ["validity", "values", "offsets", "first", "last", "escapes"] as const) {
      view.setUint32(address + Node[member], node[member] ?? 0, true);
    }
    for (const member of ["suffix", "ifNull", "quote"] as const) {
      view.setBigUint64(address + Node[member], shortText(node[member] ?? ""), true);
    }
  }

  #node(slot: Slot): NodeData {
    const { before, after, ifNull, dialect, cell } = slot;
    if (!slot.column) return { kind: "nothing", prefix: before, suffix: after };
    const { column, escaped } = prepareColumn(slot.column, this.#options);
    this.escapedStrings += escaped;
    const { type, length, validity } = column;
    const [open, close] = delimiters(type, slot);
    return {
      ...this.#contents(column, dialect),
      validity: validity ? this.#writer.copy(validity, (length + 7) >>> 3) : 0,
      prefix: before + open,
      suffix: close + after,
      ifNull,
      quote: cell === undefined ? dialect.quote : "",
      escapes: cell ?? escapeTable(type.kind === "json" ? dialect.json : dialect.string),
    };
  }

  #contents({ type, length, offsets, values, children }: Column, dialect: Dialect): Contents {
    const copy = (array: Column["values"], count: number): number =>
      array ? this.#writer.copy(array, count * array.BYTES_PER_ELEMENT) : 0;
    const element = (column: Column): Slot => ({ column, before: "", after: ",", ifNull: "null,", dialect });
    switch (type.kind) {
      case "bool":
        return { kind: "bool", values: copy(values, (length + 7) >>> 3) };
      case "enum":
      case "oneof": {
        const table = nameTable(type.names);
        const first = copy(table, table.length);
        return { kind: "name", values: copy(values, length), first, last: first + type.names.size * NAME_ENTRY_BYTES };
      }
      case "string":
      case "json":
      case "bytes":
      case "message":
        return {
          kind: type.kind === "string" || type.kind === "json" ? "text" : "bytes",
          offsets: copy(offsets, length + 1),
          values: copy(values, (offsets as Int32Array)[length]),
        };
      case "timestamp":
      case "duration":
        return { kind: type.kind, values: copy(children[0].values, length), first: copy(children[1].values, length) };
      case "struct":
        return { kind: "struct", ...this.addAll(memberSlots(type.fields, children, dialect)) };
      case "list":
        return { kind: "list", offsets: copy(offsets, length + 1), ...this.addAll(children.map(element)) };
      case "map": {
        const [key, value] = children[0].children.map(element);
        const entry = this.addAll([{ ...key, after: ":", isKey: true }, value]);
        return { kind: "list", offsets: copy(offsets, length + 1), ...entry };
      }
      default:
        return { kind: type.kind, values: copy(values, length) };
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
