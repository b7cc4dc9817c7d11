/**
 * Code for each field of a very wide message would take seconds to optimize and would not fit the instruction cache.
 * There, fields of the same type and cardinality share a handler. A table by field number gives each field's handler
 * and the address of its nodes.
 */
import type { FieldPlan, MessagePlan } from "../plan/plan.ts";
import { type Image, type Node, nodesOf } from "./image.ts";
import { numberOf, type Patterns } from "./patterns.ts";

/** Up to this many fields, a handler for each is faster, since each learns which tag comes next. */
const MAX_NARROW_FIELDS = 128;
/** The table has at most this many entries for each field. Higher numbers keep handlers of their own. */
const SPREAD = 8;

/**
 * Byte offsets in an entry: 1 more than the index of the field's group or else 0, and its nodes' distance from the
 * anchor.
 */
export const FIELD_ENTRY = { group: 0, nodes: 4 } as const;
export const FIELD_ENTRY_BYTES = 8;

export interface FieldGroups {
  /** The first field of each group is the one that its handler is written from. */
  readonly groups: readonly (readonly FieldPlan[])[];
  readonly own: readonly FieldPlan[];
  /** Any one node of the message. All messages of one pattern have their other nodes at the same offsets from it. */
  readonly anchor: Node | undefined;
  /** The number of entries. */
  readonly length: number;
}

export interface FieldTable extends FieldGroups {
  readonly address: number;
}

export function isWide({ fields }: MessagePlan): boolean {
  return fields.length > MAX_NARROW_FIELDS;
}

export function groupFields({ fields }: MessagePlan, patterns: Patterns): FieldGroups {
  // A group's code holds its end tag, and that of a map of closed enums its entry type, so neither can be shared.
  const canShare = ({ number, type, closedEntry }: FieldPlan): boolean =>
    number < fields.length * SPREAD && type !== "group" && !closedEntry;
  const shared = fields.filter(canShare);
  const oneofs = new Map<FieldPlan["oneof"], number>();
  const groups = new Map<string, FieldPlan[]>();
  for (const field of shared) {
    const { number, oneof, readers } = field;
    const tagBits = 35 - Math.clz32(number);
    // A sub-message's routine is found through its node, so its type does not matter.
    const [first] = readers;
    const isMessage = readers.length === 1 && (first.kind === "struct" || (first.kind === "list" && first.sparse));
    const reading = isMessage ? (first.kind === "struct" ? first.nullable : "sparse") : patterns.ofReaders(field);
    const key = `${patterns.ofForm(field)},${Math.ceil(tagBits / 7)},${numberOf(oneofs, oneof)},${reading}`;
    if (!groups.get(key)?.push(field)) groups.set(key, [field]);
  }
  return {
    groups: [...groups.values()],
    own: fields.filter((field) => !canShare(field)),
    anchor: shared.flatMap(nodesOf)[0],
    length: shared.reduce((length, { number }) => Math.max(length, number + 1), 0),
  };
}

/** Adds the table to the image and gives its address. */
export function addFieldTable({ groups, anchor, length }: FieldGroups, image: Image): number {
  const entries = new Int32Array((length * FIELD_ENTRY_BYTES) / 4);
  for (const [index, group] of groups.entries()) {
    for (const field of group) {
      const word = (name: keyof typeof FIELD_ENTRY): number =>
        (field.number * FIELD_ENTRY_BYTES + FIELD_ENTRY[name]) / 4;
      const [node] = nodesOf(field);
      entries[word("group")] = index + 1;
      if (node && anchor) entries[word("nodes")] = image.address(node) - image.address(anchor);
    }
  }
  return image.data(entries);
}
