/** Getting from a tag to the code for its field. */

import type { FieldPlan } from "../plan/plan.ts";
import { isNumberType, wireTypeOf } from "../schema/field-types.ts";
import { type I32, Label, type Local, type Statement } from "../wasm/code.ts";
import { block, br, brIf, brTable, increment, sections, when } from "../wasm/control.ts";
import { i32 } from "../wasm/numeric.ts";
import { WireType } from "../wire/cursor.ts";
import { FIELD_ENTRY, FIELD_ENTRY_BYTES, type FieldTable } from "./field-table.ts";
import { type Frame, recordOf } from "./frame.ts";
import { global, scaled } from "./memory-map.ts";

/** One form that a field takes on the wire. */
export interface Handler {
  readonly field: FieldPlan;
  readonly packed: boolean;
  readonly tag: number;
  /** The tag as a varint with no padding. */
  readonly tagBytes: readonly number[];
  readonly label: Label;
}

/** How many tags are tried after a field before the general lookup. */
const GUESSES = 3;
/** Up to this many fields, comparing with each tag beats a jump table. */
const FEW_FIELDS = 4;

/** A handler for each form of a field. The form that writers use comes first. */
export function handlersOf(field: FieldPlan): Handler[] {
  const forms = field.repeated && isNumberType(field.type) ? [field.packed, !field.packed] : [false];
  return forms.map((packed) => {
    const tag = field.number * 8 + (packed ? WireType.DELIMITED : wireTypeOf(field.type));
    const tagBytes: number[] = [];
    for (let rest = tag; rest > 0; rest >>>= 7) tagBytes.push(rest < 0x80 ? rest : (rest & 0x7f) | 0x80);
    return { field, packed, tag, tagBytes, label: new Label() };
  });
}

/**
 * Sets `tag`. If it is padded, `pos` moves up by the padding, so that every handler finds its value at a constant
 * distance from `pos`. A tag that is invalid, or padded past `end`, becomes 0, which no field has.
 */
export function readTag({ unit, temporaries }: Frame, pos: Local<"i32">, end: I32, tag: Local<"i32">): Statement {
  const second = temporaries.byte;
  return when(
    i32.geU(tag.tee(i32.load8U(pos)), 0x80),
    when(
      i32.ltU(i32.sub(second.tee(i32.load8U(pos, 1)), 1), 0x7f),
      tag.set(i32.or(i32.and(tag, 0x7f), i32.shl(second, 7))),
      [
        tag.set(unit.runtime.longTag.call({ pos })),
        increment(pos, global("tagPadding").get()),
        when(i32.geU(pos, end), tag.set(0)),
      ],
    ),
  );
}

/** Branches to the handler of `tag`: by a table where field numbers are dense, else by binary search. */
export function jumpToHandler(fields: readonly Handler[][], tag: I32, unknown: Label): Statement {
  const compare = (handlers: readonly Handler[]): Statement => [
    handlers.map((handler) => brIf(handler.label, i32.eq(tag, handler.tag))),
    br(unknown),
  ];
  if (fields.length <= FEW_FIELDS) return compare(fields.flat());
  const numberAt = (index: number): number => fields[index][0].field.number;
  const [first, last] = [numberAt(0), numberAt(fields.length - 1)];
  if (last - first > fields.length * 8) {
    const half = fields.length >> 1;
    const [low, high] = [fields.slice(0, half), fields.slice(half)].map((part) => jumpToHandler(part, tag, unknown));
    return when(i32.ltU(tag, numberAt(half) * 8), low, high);
  }
  const table = new Array<Label>(last - first + 1).fill(unknown);
  const cases = fields.map((handlers, index) => {
    const label = new Label();
    table[numberAt(index) - first] = label;
    return [label, compare(handlers)] as const;
  });
  return sections(brTable(i32.sub(i32.shrU(tag, 3), first), table, unknown), cases);
}

/** Sets `nodes` to the field's first node and branches to its shared handler. Falls through if the table has none. */
export function jumpThroughTable(
  frame: Frame,
  { address, length, anchor }: FieldTable,
  groups: readonly Handler[][],
  { tag, nodes }: Record<"tag" | "nodes", Local<"i32">>,
): Statement {
  const entry = frame.temporaries.slot;
  const word = (name: keyof typeof FIELD_ENTRY): I32 => i32.load(entry, address + FIELD_ENTRY[name]);
  return block((none) => {
    const cases = groups.map((forms) => {
      const jumps = forms.map((handler) => brIf(handler.label, i32.eq(i32.and(tag, 7), handler.tag & 7)));
      return [new Label(), [jumps, br(none)]] as const;
    });
    return [
      [brIf(none, i32.geU(tag, length * 8)), entry.set(scaled(i32.shrU(tag, 3), FIELD_ENTRY_BYTES))],
      anchor !== undefined && nodes.set(i32.add(recordOf(frame, anchor).address, word("nodes"))),
      sections(brTable(word("group"), [none, ...cases.map(([label]) => label)], none), cases),
    ];
  });
}

/**
 * Writers go in order of field number, so after the field at `index` the next tag is most likely its own, if it
 * repeats, or one of the next few. Each guess is a branch of its own, which the processor learns field by field.
 */
export function guessNext(
  fields: readonly Handler[][],
  index: number,
  current: Handler,
  pos: I32,
  again: Label,
): Statement {
  const { field, packed } = current;
  const guesses: [Handler, Label][] = field.repeated && !packed ? [[current, again]] : [];
  for (const [next] of fields.slice(index + 1, index + 1 + GUESSES)) {
    const isRival = field.oneof !== null && next.field.oneof === field.oneof;
    if (!isRival && guesses.length < GUESSES) guesses.push([next, next.label]);
  }
  return guesses.map(([{ tagBytes }, label]) => {
    const size = tagBytes.length;
    const bytes = tagBytes.reduceRight((word, byte) => (word << 8) | byte, 0);
    const found =
      size === 1 ? i32.load8U(pos) : size === 2 ? i32.load16U(pos) : i32.and(i32.load(pos), 2 ** (8 * size) - 1);
    return size <= 4 && brIf(label, i32.eq(found, bytes));
  });
}
