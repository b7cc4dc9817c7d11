/** Describes one batch to the writer: a node for each column that has a value. */
import { isAbsent } from "../../columns/absent.ts";
import { sparseRows } from "../../columns/sparse.ts";
import { take, unchargedMemory } from "../../columns/take.ts";
import type { Column, Values } from "../../columns/types.ts";
import type { FormatOptions, Piece } from "../types.ts";
import { NAME_ENTRY_BYTES, NODE_KINDS, NodeField, type NodeKind, NUMBER_KINDS } from "./memory-map.ts";
import { nameTable } from "./name-table.ts";
import type { Members, Placement } from "./placement.ts";
import { prepareColumn } from "./prepare.ts";
import { type HeldRows, returnWriter, type TextWriter, takeWriter } from "./writer.ts";

/** A member is sparse where fewer than one row in so many has it. */
const SPARSE_RATIO = 8;

const KIND_NUMBERS = new Map(NODE_KINDS.map((kind, index) => [kind, index]));
const LIST_KINDS = new Map<string, NodeKind>(NUMBER_KINDS.map((kind) => [kind, `${kind}List`]));

/** How the rows of a table are written: the node of a whole line, and the placement of each column. */
export interface Line {
  readonly template: Uint8Array;
  readonly members: Members;
}

export function* writeRows(
  line: Line,
  length: number,
  columns: readonly Column[],
  options: FormatOptions,
): Generator<Piece> {
  const writer = takeWriter();
  const nodes = new NodeBuilder(writer, options);
  const root = nodes.describeLine(line, columns, { count: length, links: 0 });
  let { escapedStrings } = nodes;
  for (const text of writer.write(root, length)) {
    yield { ...text, escapedStrings };
    escapedStrings = 0;
  }
  returnWriter(writer);
}

/** At most so many rows of a column are not blank. Where a list cannot be null, that is its number of elements. */
function mostValues({ length, nullCount, validity, offsets, values }: Column): number {
  return !validity && offsets && !values ? offsets[length] : length - nullCount;
}

/**
 * The `describe` methods give the address of a new node, and the `add` methods fill one and give its kind. Members are
 * made last first, since each points to the next.
 */
class NodeBuilder {
  escapedStrings = 0;
  readonly #writer: TextWriter;
  readonly #options: FormatOptions;

  constructor(writer: TextWriter, options: FormatOptions) {
    this.#writer = writer;
    this.#options = options;
  }

  describeLine({ template, members }: Line, columns: readonly Column[], rows: HeldRows): number {
    const node = this.#writer.copyBytes(template);
    return this.#setKind(node, this.#addMembers(node, columns, members, rows));
  }

  #setKind(node: number, kind: NodeKind): number {
    this.#writer.set(node, NodeField.kind, KIND_NUMBERS.get(kind) as number);
    return node;
  }

  #addMembers(parent: number, columns: readonly Column[], members: Members, rows: HeldRows): NodeKind {
    const writer = this.#writer;
    const limit = rows.count / SPARSE_RATIO;
    let first = 0;
    for (let end = columns.length, start = end; end > 0; end = start) {
      while (start > 0 && (mostValues(columns[start - 1]) < limit || sparseRows(columns[start - 1]))) start--;
      const node =
        start < end
          ? this.#describeSparse(columns, members, start, end, rows)
          : this.#describe(columns[--start], members.placements[start], rows);
      if (node === 0) continue;
      writer.set(node, NodeField.next, first);
      first = node;
    }
    writer.set(parent, NodeField.first, first);
    return first === 0 ? "nothing" : "struct";
  }

  /** One node for a run of sparse members, or 0 where they write nothing. Each keeps only the rows that have it. */
  #describeSparse(columns: readonly Column[], members: Members, start: number, end: number, rows: HeldRows): number {
    const writer = this.#writer;
    const { placements, positions } = members;
    const size = positions[end] - positions[start];
    // The blanks lie where a prefix would, and are the prefix where no row has any member.
    const node = writer.allocateZeros(NodeField.prefix + size);
    if (size > 0) writer.setBytes(node + NodeField.prefix, members.blanks.subarray(positions[start], positions[end]));
    const blanks = node + NodeField.prefix - positions[start];
    const setBlank = (target: number, from: number, to: number): void => {
      writer.set(target, NodeField.blank, blanks + positions[from]);
      writer.set(target, NodeField.blankEnd, blanks + positions[to]);
    };
    let heads = 0;
    for (let index = end - 1; index >= start; index--) {
      const most = mostValues(columns[index]);
      if (most === 0) continue;
      heads ||= writer.allocateZeros(4 * rows.count);
      const placement = placements[index];
      const column = this.#prepare(columns[index], placement);
      const member = this.#newNode(column, placement);
      const linked = writer.link(heads, member, this.#markValues(column, rows), most, rows);
      setBlank(member, index, index + 1);
      // A sparse column holds just the linked rows already.
      const own = sparseRows(column) ? { count: most, links: 0 } : linked;
      this.#setKind(member, this.#addValues(member, column, placement, own));
    }
    if (heads === 0) {
      writer.set(node, NodeField.prefixLength, size);
      return size === 0 ? 0 : this.#setKind(node, "nothing");
    }
    writer.set(node, NodeField.values, heads);
    setBlank(node, start, end);
    return this.#setKind(node, "sparse");
  }

  /** A bitmap of those of `rows` that are not blank. */
  #markValues(column: Column, rows: HeldRows): number {
    const listed = sparseRows(column);
    if (listed) return this.#writer.markListed(listed, rows);
    if (column.validity) return this.#writer.copyBits(column.validity, rows);
    return this.#writer.markFilled(column.offsets as Int32Array, rows);
  }

  #describe(column: Column, placement: Placement, rows: HeldRows): number {
    const prepared = this.#prepare(column, placement);
    const node = this.#newNode(prepared, placement);
    if (column.nullCount > 0) {
      this.#writer.set(node, NodeField.validity, this.#writer.copyBits(column.validity as Uint8Array, rows));
    }
    return this.#setKind(node, this.#addValues(node, prepared, placement, rows));
  }

  #prepare(column: Column, { isCell }: Placement): Column {
    if (isAbsent(column)) return column;
    const prepared = prepareColumn(column, isCell, this.#options);
    this.escapedStrings += prepared.escaped;
    return prepared.column;
  }

  #newNode({ type }: Column, placement: Placement): number {
    const template = placement.template(type.kind);
    return this.#writer.copyBytes(template);
  }

  #addValues(node: number, column: Column, placement: Placement, rows: HeldRows): NodeKind {
    if (isAbsent(column)) return "nothing";
    const writer = this.#writer;
    const { type, length, offsets, values, children } = column;
    if (type.kind === "json" && rows.links !== 0 && !column.validity) {
      // JSON is never empty, not even in the rows of a null struct, so those cannot be left out by `copyOffsets`.
      const held = take(column, writer.linkedRows(rows), unchargedMemory());
      return this.#addValues(node, held, placement, { count: rows.count, links: 0 });
    }
    if (offsets) writer.set(node, NodeField.offsets, writer.copyOffsets(offsets, length, rows));
    switch (type.kind) {
      case "bool":
        writer.set(node, NodeField.values, writer.copyBits(values as Uint8Array, rows));
        return "bool";
      case "enum":
      case "oneof": {
        const table = nameTable(type.names);
        const first = writer.copyBytes(table);
        writer.set(node, NodeField.first, first);
        writer.set(node, NodeField.last, first + type.names.size * NAME_ENTRY_BYTES);
        writer.set(node, NodeField.values, writer.copyNumbers(values as Values, rows));
        return placement.isCell ? "nameCell" : "name";
      }
      case "string":
      case "json":
      case "bytes":
      case "message":
        writer.set(node, NodeField.values, writer.copyBytes(values as Uint8Array, (offsets as Int32Array)[length]));
        if (type.kind === "bytes" || type.kind === "message") return "bytes";
        return placement.isCell ? "textCell" : "text";
      case "timestamp":
      case "duration":
        writer.set(node, NodeField.values, writer.copyNumbers(children[0].values as Values, rows));
        writer.set(node, NodeField.first, writer.copyNumbers(children[1].values as Values, rows));
        return type.kind;
      case "struct":
        return this.#addMembers(node, children, placement.members, rows);
      case "list":
      case "map": {
        const parts = type.kind === "map" ? children[0].children : children;
        const elements = { count: children[0].length, links: 0 };
        const [first, value] = parts.map((part, index) => this.#describe(part, placement.elements[index], elements));
        writer.set(node, NodeField.first, first);
        if (value) writer.set(first, NodeField.next, value);
        return (children[0].nullCount === 0 && LIST_KINDS.get(children[0].type.kind)) || "list";
      }
      default:
        writer.set(node, NodeField.values, writer.copyNumbers(values as Values, rows));
        return type.kind;
    }
  }
}
