// Most leaves of a wide schema have no values, so their pages hold only levels. The nearest ancestor that is not absent
// decides those levels. All such leaves below it therefore share one chunk for each bit width of the levels.
import * as arrow from "#flechette";
import type { Zeros } from "../../columns/absent.ts";
import type { DataType } from "../../columns/types.ts";
import { arrowChildren } from "../arrow/schema.ts";
import type { ColumnChunk } from "./footer.ts";
import { childNode, type Levels, levelsOf, NO_LEVELS, type SchemaNode } from "./schema-tree.ts";

const BOOL: DataType = { kind: "bool" };
const STRUCT: DataType = { kind: "struct", fields: [] };
const LIST: DataType = { kind: "list", item: { name: "", type: BOOL, nullable: false } };

const levelsByField = new WeakMap<arrow.Field, readonly Levels[]>();

/** The chunks of the absent children of one node, which have `length` rows each. */
export class AbsentChunks {
  readonly #parent: SchemaNode | null;
  readonly #length: number;
  readonly #zeros: Zeros;
  readonly #encode: (leaf: SchemaNode) => ColumnChunk;
  readonly #byWidths: ColumnChunk[] = [];

  constructor(parent: SchemaNode | null, length: number, zeros: Zeros, encode: (leaf: SchemaNode) => ColumnChunk) {
    this.#parent = parent;
    this.#length = length;
    this.#zeros = zeros;
    this.#encode = encode;
  }

  /** Appends a chunk for each leaf of a child. */
  addTo(chunks: (ColumnChunk | undefined)[], child: arrow.Field): void {
    const { definition, repetition } = this.#parent ?? NO_LEVELS;
    for (const added of leafLevels(child)) {
      const widths = 8 * bitWidth(repetition + added.repetition) + bitWidth(definition + added.definition);
      this.#byWidths[widths] ??= this.#encode(this.#standIn(added));
      chunks.push(this.#byWidths[widths]);
    }
  }

  /** A leaf with so many levels more than the parent, which no row reaches. */
  #standIn({ definition, repetition }: Levels): SchemaNode {
    const zeros = this.#zeros;
    let [node, length] = [this.#parent, this.#length];
    for (let level = repetition; level < definition; level++) {
      node = childNode(node, arrow.field("", arrow.struct([]), true), zeros.rows(length).column(STRUCT, true));
    }
    for (let level = 0; level < repetition; level++, length = 0) {
      node = childNode(node, arrow.field("", arrow.list(arrow.bool()), false), zeros.rows(length).column(LIST, false));
    }
    return childNode(node, arrow.field("", arrow.bool(), false), zeros.rows(length).column(BOOL, false));
  }
}

/** For each leaf of a field, the levels that the field and its descendants add. */
function leafLevels(field: arrow.Field): readonly Levels[] {
  const walk = (each: arrow.Field, above: Levels): Levels[] => {
    const [levels, children] = [levelsOf(each, above), arrowChildren(each.type)];
    return children.length === 0 ? [levels] : children.flatMap((child) => walk(child, levels));
  };
  const levels = levelsByField.get(field) ?? walk(field, NO_LEVELS);
  levelsByField.set(field, levels);
  return levels;
}

/** The limit on nesting keeps it below 8. */
function bitWidth(level: number): number {
  return 32 - Math.clz32(level);
}
