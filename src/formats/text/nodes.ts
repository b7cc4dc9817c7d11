/** Describes one batch to the writer: a node for each column that has a value, with the punctuation of its place. */
import { hasSetBit } from "../../columns/prune.ts";
import { UNQUOTED_KINDS } from "../../columns/text.ts";
import type { Column, DataType } from "../../columns/types.ts";
import type { FormatOptions, Piece } from "../types.ts";
import { ESCAPES } from "./escapes.ts";
import { escapeTable, NAME_ENTRY_BYTES, NODE_BYTES, NODE_KINDS, NodeField, type NodeKind } from "./memory-map.ts";
import { nameTable } from "./name-table.ts";
import { prepareColumn } from "./prepare.ts";
import { returnWriter, type TextWriter, takeWriter } from "./writer.ts";

/** JSON on its own, or within a quoted CSV cell. */
export interface Dialect {
  readonly quote: string;
  readonly string: "string" | "stringInCell";
  readonly json: "json" | "jsonInCell";
}

export const JSON_TEXT: Dialect = { quote: '"', string: "string", json: "json" };
export const JSON_IN_CELL: Dialect = { quote: '""', string: "stringInCell", json: "jsonInCell" };

/** A column with the punctuation around each of its values. */
export interface Placement {
  /** With none, only `before` and `after` are written. */
  readonly column: Column | null;
  readonly before: string;
  readonly after: string;
  /** For a null, this replaces `before`, the value and `after`. */
  readonly ifNull: string;
  /** The dialect of the value and of all within it. */
  readonly dialect: Dialect;
  readonly isKey?: boolean;
  /** `RAW_CELL`, `LENIENT_CELL` or `GUARDED_CELL` for a whole CSV cell. */
  readonly cell?: number;
}

/** The JSON brackets of each container. */
const BRACKETS: Partial<Record<DataType["kind"], string>> = { struct: "{}", map: "{}", list: "[]" };

export function hasValue({ length, validity }: Column): boolean {
  return length > 0 && (validity === null || hasSetBit(validity));
}

/** The members of a JSON object. A column that is null in every row is left out. */
export function placeMembers(
  fields: readonly { name: string }[],
  columns: readonly Column[],
  dialect: Dialect,
): Placement[] {
  const placements: Placement[] = [];
  columns.forEach((column, index) => {
    if (!hasValue(column)) return;
    const before = `${dialect.quote}${ESCAPES[dialect.string](fields[index].name)}${dialect.quote}:`;
    placements.push({ column, before, after: ",", ifNull: "", dialect });
  });
  return placements;
}

/** Writes each row as `open`, its placements less their last comma, and `close`. */
export function* writeRows(
  rows: number,
  open: string,
  placements: readonly Placement[],
  close: string,
  options: FormatOptions,
): Generator<Piece> {
  const writer = takeWriter();
  const nodes = new NodeBuilder(writer, options);
  const root = writer.allocate(NODE_BYTES);
  nodes.describeBare(root, "struct", open, close);
  nodes.addChildren(root, placements);
  let { escapedStrings } = nodes;
  for (const text of writer.write(root, rows)) {
    yield { ...text, escapedStrings };
    escapedStrings = 0;
  }
  returnWriter(writer);
}

class NodeBuilder {
  escapedStrings = 0;
  readonly #writer: TextWriter;
  readonly #options: FormatOptions;

  constructor(writer: TextWriter, options: FormatOptions) {
    this.#writer = writer;
    this.#options = options;
  }

  /** A node with no column of its own. */
  describeBare(node: number, kind: NodeKind, prefix: string, suffix: string): void {
    this.#writer.set(node, NodeField.kind, NODE_KINDS.indexOf(kind));
    this.#writer.set(node, NodeField.validity, 0);
    this.#writer.setPrefix(node, prefix);
    this.#writer.setShortText(node, NodeField.suffix, suffix);
  }

  addChildren(parent: number, placements: readonly Placement[]): void {
    const first = this.#writer.allocate(placements.length * NODE_BYTES);
    this.#writer.set(parent, NodeField.first, first);
    this.#writer.set(parent, NodeField.last, first + placements.length * NODE_BYTES);
    for (let index = 0; index < placements.length; index++)
      this.#describe(first + index * NODE_BYTES, placements[index]);
  }

  #describe(node: number, placement: Placement): void {
    const writer = this.#writer;
    const { before, after, ifNull, dialect, cell } = placement;
    if (!placement.column) {
      this.describeBare(node, "nothing", before, after);
      return;
    }
    const { column, escaped } = prepareColumn(placement.column, cell !== undefined, this.#options);
    this.escapedStrings += escaped;
    const [open, close] = delimiters(column.type, placement);
    writer.setPrefix(node, before + open);
    writer.setShortText(node, NodeField.suffix, close + after);
    writer.setShortText(node, NodeField.ifNull, ifNull);
    writer.setShortText(node, NodeField.quote, cell === undefined ? dialect.quote : "");
    writer.set(
      node,
      NodeField.escapes,
      cell ?? escapeTable(column.type.kind === "json" ? dialect.json : dialect.string),
    );
    writer.setArray(node, NodeField.validity, column.validity, (column.length + 7) >>> 3);
    writer.setArray(node, NodeField.offsets, column.offsets, column.length + 1);
    writer.set(node, NodeField.kind, NODE_KINDS.indexOf(this.#addValues(node, column, dialect)));
  }

  #addValues(node: number, { type, length, offsets, values, children }: Column, dialect: Dialect): NodeKind {
    const writer = this.#writer;
    const element = (column: Column): Placement => ({ column, before: "", after: ",", ifNull: "null,", dialect });
    switch (type.kind) {
      case "bool":
        writer.setArray(node, NodeField.values, values, (length + 7) >>> 3);
        return "bool";
      case "enum":
      case "oneof": {
        const table = nameTable(type.names);
        const first = writer.setArray(node, NodeField.first, table, table.length);
        writer.set(node, NodeField.last, first + type.names.size * NAME_ENTRY_BYTES);
        writer.setArray(node, NodeField.values, values, length);
        return "name";
      }
      case "string":
      case "json":
      case "bytes":
      case "message":
        writer.setArray(node, NodeField.values, values, (offsets as Int32Array)[length]);
        return type.kind === "string" || type.kind === "json" ? "text" : "bytes";
      case "timestamp":
      case "duration":
        writer.setArray(node, NodeField.values, children[0].values, length);
        writer.setArray(node, NodeField.first, children[1].values, length);
        return type.kind;
      case "struct":
        this.addChildren(node, placeMembers(type.fields, children, dialect));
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
        writer.setArray(node, NodeField.values, values, length);
        return type.kind;
    }
  }
}

/** What opens and closes every value of a type. A cell of text quotes itself, and only where it must. */
function delimiters({ kind }: DataType, { dialect, isKey, cell }: Placement): readonly [string, string] {
  const brackets = BRACKETS[kind];
  if (brackets) return cell === undefined ? [brackets[0], brackets[1]] : [`"${brackets[0]}`, `${brackets[1]}"`];
  const quote = cell === undefined && (isKey || !UNQUOTED_KINDS.has(kind)) ? dialect.quote : "";
  return [quote, quote];
}
