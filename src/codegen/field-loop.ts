/** The loop over a message's fields, which readers, checkers and lookups all fill with handlers of their own. */
import type { FieldPlan } from "../plan/plan.ts";
import { type I32, Label, type Local, type Statement } from "../wasm/code.ts";
import { block, br, brIf, loop, ret, sections, when } from "../wasm/control.ts";
import { i32 } from "../wasm/numeric.ts";
import { Fault } from "../wire/fault.ts";
import { guessNext, type Handler, handlersOf, jumpThroughTable, jumpToHandler, readTag } from "./dispatch.ts";
import type { FieldTable } from "./field-table.ts";
import type { Frame } from "./frame.ts";
import { nodesOf } from "./image.ts";
import { global } from "./layout.ts";
import { fail } from "./runtime/interface.ts";
import type { Write } from "./writers.ts";

/** The ways out of a handler, each into code that the whole loop shares. That keeps calls off the usual path. */
type Exit = "undeclared" | "nonAscii" | "prepare" | "longVarint" | "badRun" | "truncated";

/** What a loop does with the fields that it has no handler for. */
export interface UnknownFields {
  /** The address of the message's `MESSAGE_INFO`. */
  readonly message: number;
  readonly countsBytes: boolean;
}

/** A handler starts with `pos` at the tag and leaves `next` after the value. */
export class FieldLoop {
  readonly frame: Frame;
  readonly pos: Local<"i32">;
  readonly end: Local<"i32">;
  /** Where a length-delimited value starts. */
  readonly start: Local<"i32">;
  readonly next: Local<"i32">;
  readonly #tag: Local<"i32">;
  readonly #unknown: UnknownFields;
  readonly #exits = new Map<Exit, Label>();
  readonly #labels = new Map<FieldPlan, Label>();
  /** The fields whose handlers serve a whole group, with the frame in which their readers are found. */
  readonly #shared = new Map<FieldPlan, Frame>();

  constructor(frame: Frame, pos: Local<"i32">, end: Local<"i32">, unknown: UnknownFields) {
    this.frame = frame;
    this.#unknown = unknown;
    this.pos = pos;
    this.end = end;
    this.start = frame.local("i32");
    this.next = frame.local("i32");
    this.#tag = frame.local("i32");
  }

  exit(exit: Exit): Label {
    const label = this.#exits.get(exit) ?? new Label();
    this.#exits.set(exit, label);
    return label;
  }

  /** Goes on in the handler of a field with a higher number. */
  continueAs(field: FieldPlan): Statement {
    return br(this.#labels.get(field) as Label);
  }

  frameOf({ field }: Handler): Frame {
    return this.#shared.get(field) ?? this.frame;
  }

  numberOf({ field }: Handler): I32 {
    return this.#shared.has(field) ? i32.shrU(this.#tag, 3) : field.number;
  }

  /** How the runtime is told which field holds a number that its closed enum does not declare. */
  identify({ field, tag }: Handler): { message: I32; tag: I32 } {
    return { message: this.#unknown.message, tag: this.#shared.has(field) ? this.#tag : tag };
  }

  /** If `condition` holds, treats the field as unknown and goes on to the next. */
  leaveIfUndeclared(handler: Handler, condition: I32): Statement {
    return when(condition, [this.#restoreTag(handler), br(this.exit("undeclared"))]);
  }

  /** A guess jumps to a handler without setting `tag`, but no guess leads to a shared handler. */
  #restoreTag({ field, tag }: Handler): Statement {
    return !this.#shared.has(field) && this.#tag.set(tag);
  }

  /** A write that, if it has to wait, goes to the shared call of `prepare` and then handles the field afresh. */
  write(handler: Handler, { waits, code }: Write): Statement {
    const { slot, count } = this.frame.temporaries;
    const checks = waits.map(({ condition, record, need }) =>
      when(condition, [count.set(need), slot.set(record.address), this.#restoreTag(handler), br(this.exit("prepare"))]),
    );
    return [checks, code];
  }

  /** The loop over `fields` and those of `table`. It returns 0 from the function after a fault. */
  over(fields: readonly FieldPlan[], handle: (handler: Handler) => Statement, table?: FieldTable): Statement {
    const { frame, pos, end, start, next } = this;
    const { runtime } = frame.unit;
    const { slot, count } = frame.temporaries;
    const tag = this.#tag;
    // Where the tag really starts, padding included. Only unknown fields need it.
    const tagStart = start;
    const [top, unknown, afterField, nextTag, atEnd] = Array.from({ length: 5 }, () => new Label());
    const byField = fields.toSorted((a, b) => a.number - b.number).map(handlersOf);
    for (const [{ field, label }] of byField) this.#labels.set(field, label);
    const { byGroup, jumpToShared } = table ? this.#share(table) : { byGroup: [], jumpToShared: false as const };
    const moveOn = [brIf(atEnd, i32.geU(next, end)), pos.set(next)];
    const { message, countsBytes } = this.#unknown;
    const tally = (from: I32): Statement => countsBytes && global("unknownBytes").add(i32.sub(next, from));

    const handlers = byField.flatMap((forms, index) =>
      forms.map((handler) => {
        const body = (again: Label): Statement => [
          handle(handler),
          moveOn,
          guessNext(byField, index, handler, pos, again),
        ];
        const repeats = handler.field.repeated && !handler.packed;
        return [handler.label, [repeats ? loop(body) : body(top), br(nextTag)]] as const;
      }),
    );
    const sharedHandlers = byGroup.flat().map((handler) => [handler.label, [handle(handler), br(afterField)]] as const);
    const skip = runtime.skipUnknown.call({ pos: tagStart, end, depth: frame.depth, message });
    const skipUnknown = [when(i32.eqz(next.tee(skip)), ret(0)), tally(tagStart), br(afterField)];
    const exitCode: Record<Exit, Statement> = {
      undeclared: this.#exits.has("undeclared") && [
        runtime.noteUndeclared.call({ message, tag }),
        [tally(pos), br(afterField)],
      ],
      nonAscii: [brIf(afterField, runtime.isUtf8.call({ start, end: next })), fail(Fault.UTF8, pos)],
      prepare: [runtime.prepare.call({ node: slot, row: frame.row, need: count }), tagStart.set(pos), br(top)],
      longVarint: fail(Fault.LONG_VARINT, pos),
      badRun: fail(Fault.PACKED, pos),
      truncated: fail(Fault.TRUNCATED, pos),
    };
    const truncated = this.exit("truncated");
    const exits = [...this.#exits].map(([exit, label]) => [label, exitCode[exit]] as const);
    const firstGuess = byField.length > 0 && brIf(byField[0][0].label, i32.eq(tag, byField[0][0].tag));
    const readNextTag = [tagStart.set(pos), readTag(frame, pos, end, tag)];

    return block((done) => [
      [brIf(done, i32.geU(pos, end)), readNextTag],
      loop(
        () =>
          sections(
            [jumpToShared, firstGuess, jumpToHandler(byField, tag, unknown)],
            [
              ...handlers,
              ...sharedHandlers,
              [unknown, skipUnknown],
              ...exits.filter(([label]) => label !== truncated),
              [afterField, moveOn],
              [nextTag, [readNextTag, br(top)]],
              // A value may have been read past the end, but it is undone with the rest of its record.
              [atEnd, brIf(done, i32.eq(next, end))],
              [truncated, exitCode.truncated],
            ],
          ),
        top,
      ),
    ]);
  }

  #share(table: FieldTable): { byGroup: Handler[][]; jumpToShared: Statement } {
    const { frame } = this;
    const nodes = frame.local("i32");
    const byGroup = table.groups.map(([field]) => {
      const [node] = nodesOf(field);
      const origin = node ? frame.unit.program.image.address(node) : 0;
      this.#shared.set(field, { ...frame, base: nodes, origin, inlines: false, isShared: true });
      return handlersOf(field);
    });
    return { byGroup, jumpToShared: jumpThroughTable(frame, table, byGroup, { tag: this.#tag, nodes }) };
  }
}
