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
import { global } from "./memory-map.ts";
import { fail } from "./runtime/interface.ts";
import type { GuardedWrite } from "./writers.ts";

/** The rare cases, for which a handler jumps to code that the whole loop shares. That keeps calls off the hot path. */
type Exit = "undeclared" | "nonAscii" | "prepare" | "longVarint" | "badRun" | "truncated";

type Section = readonly [Label, Statement];

/** What a loop does with the fields that it has no handler for. */
export interface UnknownFields {
  /** The address of the message's `MESSAGE_INFO`. */
  readonly message: I32;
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
  /** The places in the loop that many handlers jump to. */
  readonly #joins = {
    dispatch: new Label(),
    unknown: new Label(),
    afterField: new Label(),
    nextTag: new Label(),
    atEnd: new Label(),
  };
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

  /** Jumps to the handler of a field with a higher number. */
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

  /** When a guard fails, as for a full buffer, the handler jumps to a shared `prepare` call, then retries the field. */
  write(handler: Handler, { guards, code }: GuardedWrite): Statement {
    const { slot, count } = this.frame.temporaries;
    const checks = guards.map(({ condition, record, need }) =>
      when(condition, [count.set(need), slot.set(record.address), this.#restoreTag(handler), br(this.exit("prepare"))]),
    );
    return [checks, code];
  }

  /** The loop over `fields` and those of `table`. It returns 0 from the function after a fault. */
  over(fields: readonly FieldPlan[], handle: (handler: Handler) => Statement, table?: FieldTable): Statement {
    const { pos, end, next } = this;
    const tag = this.#tag;
    const { dispatch, unknown, afterField, nextTag, atEnd } = this.#joins;
    const byField = fields.toSorted((a, b) => a.number - b.number).map(handlersOf);
    for (const [{ field, label }] of byField) this.#labels.set(field, label);
    const { byGroup, jumpToShared } = table ? this.#share(table) : { byGroup: [], jumpToShared: false as const };
    const handlers = [
      ...byField.flatMap((forms, index) => forms.map((form) => this.#ownHandler(byField, index, form, handle))),
      ...byGroup.flat().map((handler): Section => [handler.label, [handle(handler), br(afterField)]]),
    ];
    const firstGuess = byField.length > 0 && brIf(byField[0][0].label, i32.eq(tag, byField[0][0].tag));
    const body = (done: Label): Statement =>
      sections(
        [jumpToShared, firstGuess, jumpToHandler(byField, tag, unknown)],
        [
          ...handlers,
          [unknown, this.#skipUnknown()],
          ...this.#usedExits(),
          [afterField, this.#advance()],
          [nextTag, [this.#readTag(), br(dispatch)]],
          // A value may have been read past the end, but it is undone with the rest of its record.
          [atEnd, brIf(done, i32.eq(next, end))],
          [this.exit("truncated"), this.#exitCode("truncated")],
        ],
      );
    return block((done) => [brIf(done, i32.geU(pos, end)), this.#readTag(), loop(() => body(done), dispatch)]);
  }

  /** The handler of one form of the field at `index`, followed by guesses of the next tag. */
  #ownHandler(
    byField: readonly Handler[][],
    index: number,
    handler: Handler,
    handle: (handler: Handler) => Statement,
  ): Section {
    const { dispatch, nextTag } = this.#joins;
    const body = (again: Label): Statement => [
      handle(handler),
      this.#advance(),
      guessNext(byField, index, handler, this.pos, again),
    ];
    const repeats = handler.field.repeated && !handler.packed;
    return [handler.label, [repeats ? loop(body) : body(dispatch), br(nextTag)]];
  }

  /** The one bounds check of a field: what was read before it lies at most `SLACK` past the end. */
  #advance(): Statement {
    return [brIf(this.#joins.atEnd, i32.geU(this.next, this.end)), this.pos.set(this.next)];
  }

  /** `readTag` moves `pos` past any padding, so `start` keeps where the tag begins, in case the field is unknown. */
  #readTag(): Statement {
    return [this.start.set(this.pos), readTag(this.frame, this.pos, this.end, this.#tag)];
  }

  #skipUnknown(): Statement {
    const { frame, start, end, next } = this;
    const skip = frame.unit.runtime.skipUnknown.call({
      pos: start,
      end,
      depth: frame.depth,
      message: this.#unknown.message,
    });
    return [when(i32.eqz(next.tee(skip)), ret(0)), this.#countUnknown(start)];
  }

  #countUnknown(from: I32): Statement {
    return [
      this.#unknown.countsBytes && global("unknownBytes").add(i32.sub(this.next, from)),
      br(this.#joins.afterField),
    ];
  }

  /** Those that some handler jumps to. `truncated` comes last in the loop, since the check at the end falls into it. */
  #usedExits(): Section[] {
    return [...this.#exits]
      .filter(([exit]) => exit !== "truncated")
      .map(([exit, label]) => [label, this.#exitCode(exit)]);
  }

  #exitCode(exit: Exit): Statement {
    const { frame, pos, start, next } = this;
    const { runtime } = frame.unit;
    switch (exit) {
      case "undeclared":
        return [
          runtime.noteUndeclared.call({ message: this.#unknown.message, tag: this.#tag }),
          this.#countUnknown(pos),
        ];
      case "nonAscii":
        return [brIf(this.#joins.afterField, runtime.isUtf8.call({ start, end: next })), fail(Fault.UTF8, pos)];
      case "prepare": {
        const { slot: node, count: need } = frame.temporaries;
        return [runtime.prepare.call({ node, row: frame.row, need }), start.set(pos), br(this.#joins.dispatch)];
      }
      case "longVarint":
        return fail(Fault.LONG_VARINT, pos);
      case "badRun":
        return fail(Fault.PACKED, pos);
      case "truncated":
        return fail(Fault.TRUNCATED, pos);
    }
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
