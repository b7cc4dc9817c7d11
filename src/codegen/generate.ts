import { MAX_DEPTH } from "../limits.ts";
import type { FieldPlan, LookupNode, MessagePlan, Plan, Reader, StructNode } from "../plan/plan.ts";
import type { I32, Statement } from "../wasm/code.ts";
import { br, increment, ret, when, whileLoop } from "../wasm/control.ts";
import { type Body, type Func, ModuleBuilder, type Params } from "../wasm/module.ts";
import { i32 } from "../wasm/numeric.ts";
import { beginCast, finishCast } from "./casts.ts";
import { FieldLoop } from "./field-loop.ts";
import { handleField, isDeclared, readNumber } from "./fields.ts";
import {
  CHECKER_PARAMS,
  type CheckerFunction,
  type Frame,
  newFrame,
  type Program,
  READER_PARAMS,
  type ReaderFunction,
  recordOf,
} from "./frame.ts";
import { Image } from "./image.ts";
import { BOUNDS_ADDRESS, Fault, global, NodeRecord, scaled } from "./layout.ts";
import { lookupBody } from "./lookup.ts";
import { fail, type Runtime, runtimeFunctions } from "./runtime/interface.ts";
import { Shapes } from "./shapes.ts";
import { prepared, writePayload } from "./writers.ts";

export interface PlanExports extends WebAssembly.Exports {
  /**
   * Decodes the chunk's records from `first`, and gives the index at which it stopped: `count`, or that of a bad record
   * (`fault` is then set and the record undone), or the one after the record that took `wideBytes` past `allowance`.
   */
  run(first: number, count: number, allowance: number): number;
}

/** A message with up to this many fields, those of its sub-messages included, is read in place without a call. */
const INLINE_FIELDS = Number(globalThis.process?.env.INL ?? 12);

/** Writes the module for a plan. `hash` must be the runtime's. */
export function generate(plan: Plan, hash: Program["hash"]): { module: ModuleBuilder; image: Image } {
  const generator = new Generator(plan, hash);
  generator.defineAll();
  return generator;
}

class Generator implements Program {
  readonly module = new ModuleBuilder();
  readonly runtime: Runtime = runtimeFunctions(this.module, "import");
  readonly shapes = new Shapes();
  readonly image: Image;
  readonly hash: Program["hash"];
  readonly #plan: Plan;
  readonly #functions = new Map<string, Func>();
  /** Bodies are written from a queue, since types refer to each other in circles and long chains. */
  readonly #undefined: (() => void)[] = [];
  readonly #enums = new Map<readonly number[], number>();

  constructor(plan: Plan, hash: Program["hash"]) {
    this.#plan = plan;
    this.image = new Image(plan);
    this.hash = hash;
  }

  defineAll(): void {
    this.#defineRun(this.#recordFunction());
    for (const define of this.#undefined) define();
  }

  declaredNumbers(numbers: readonly number[]): number {
    const address = this.#enums.get(numbers) ?? this.image.data(Int32Array.from(numbers));
    this.#enums.set(numbers, address);
    return address;
  }

  readMessage(frame: Frame, node: StructNode, start: I32, end: I32, row: I32): Statement {
    const { message } = node;
    if (node === this.#plan.root.item || inlineSize(message, INLINE_FIELDS) <= INLINE_FIELDS) {
      const own = { pos: frame.local("i32"), end: frame.local("i32"), row: frame.local("i32") };
      const inner = { ...frame, row: own.row, depth: recordOf(frame, node).get("depth") };
      return [
        own.row.set(row),
        own.pos.set(start),
        own.end.set(end),
        readFields(new FieldLoop(inner, own.pos, own.end), message),
      ];
    }
    const name = `read.${message.typeName}.${this.shapes.ofMessage(message)}`;
    const func = this.#once(name, READER_PARAMS, ({ pos, end, row, base }, local) => {
      const place = { base, origin: this.image.address(node), row, depth: new NodeRecord(base).get("depth") };
      return [readFields(new FieldLoop(newFrame(this, local, place), pos, end), message), ret(1)];
    });
    return when(i32.eqz(func.call({ pos: start, end, row, base: recordOf(frame, node).address })), ret(0));
  }

  lookupFunction(node: LookupNode): ReaderFunction {
    const name = `lookup.${node.element.typeName}.${this.shapes.ofReader(node)}`;
    return this.#once(name, READER_PARAMS, (params, local) => lookupBody(this, node, params, local));
  }

  checkFunction(typeName: string): CheckerFunction {
    return this.#checker(`check.${typeName}`, (fields) => [
      when(i32.gtS(fields.frame.depth, MAX_DEPTH), fail(Fault.DEPTH, fields.pos)),
      readFields(fields, this.#plan.checks.get(typeName) as MessagePlan),
      ret(1),
    ]);
  }

  entryFunction(value: FieldPlan): CheckerFunction {
    const numbers = value.closedEnum ?? [];
    return this.#checker(`entry.${this.declaredNumbers(numbers)}`, (fields) => {
      const { frame } = fields;
      const verdict = frame.local("i32");
      const judge = when(i32.eqz(isDeclared(frame, numbers, frame.temporaries.value32)), verdict.set(2));
      const open = [{ ...value, closedEnum: null }];
      return [
        verdict.set(1),
        fields.over(open, (handler) => [readNumber(fields, handler), judge], false),
        ret(verdict),
      ];
    });
  }

  #checker(name: string, body: (fields: FieldLoop) => Statement): CheckerFunction {
    return this.#once(name, CHECKER_PARAMS, ({ pos, end, depth }, local) =>
      body(new FieldLoop(newFrame(this, local, { base: 0, origin: 0, row: 0, depth }), pos, end)),
    );
  }

  #once<P extends Params>(name: string, params: P, body: Body<P>): Func<P, "i32"> {
    const known = this.#functions.get(name);
    if (known) return known as Func<P, "i32">;
    const func = this.module.declare(name, params, "i32");
    this.#functions.set(name, func as Func);
    this.#undefined.push(() => func.define(body));
    return func;
  }

  /** Appends one record to the list of records. */
  #recordFunction(): Func<{ start: "i32"; end: "i32" }, "i32"> {
    return this.module.func("record", { start: "i32", end: "i32" }, "i32", ({ start, end }, local) => {
      const frame = newFrame(this, local, { base: 0, origin: 0, row: 0, depth: -1 });
      const { casts } = this.image;
      return [
        casts.map((cast) => beginCast(frame, cast)),
        prepared(frame, writePayload(frame, [this.#plan.root], { start, end, isText: false })),
        casts.map((cast) => finishCast(frame, cast)),
        ret(1),
      ];
    });
  }

  #defineRun(record: Func<{ start: "i32"; end: "i32" }, "i32">): void {
    const { root } = this.#plan;
    const records = new NodeRecord(0, this.image.address(root));
    const params = { index: "i32", count: "i32", allowance: "i32" } as const;
    const run = this.module.func("run", params, "i32", ({ index, count, allowance }, local) => {
      const unknownBytes = local("i32");
      const bound = (offset: number): I32 => i32.load(scaled(index, 8), BOUNDS_ADDRESS + offset);
      const undo = [
        records.word("count").add(-1),
        this.runtime.clear.call({ node: this.image.address(root.item), row: records.get("count") }),
        global("unknownBytes").set(unknownBytes),
      ];
      return [
        [global("fault").set(0), global("wideBytes").set(0)],
        whileLoop(i32.and(i32.ltU(index, count), i32.leU(global("wideBytes").get(), allowance)), (stop) => [
          unknownBytes.set(global("unknownBytes").get()),
          when(i32.eqz(record.call({ start: bound(0), end: bound(4) })), [undo, br(stop)]),
          increment(index),
        ]),
        ret(index),
      ];
    });
    this.module.export(run);
  }
}

function readFields(loop: FieldLoop, { fields }: MessagePlan): Statement {
  return loop.over(fields, (handler) => handleField(loop, handler), true);
}

/** The fields of a message and of those read inside it. Counting stops soon after `limit`. */
function inlineSize({ fields }: MessagePlan, limit: number): number {
  const sizeOf = (reader: Reader, left: number): number => {
    const node = reader.kind === "list" ? reader.item : reader;
    return node.kind === "struct" && left >= 0 ? inlineSize(node.message, left) : 0;
  };
  let size = fields.length;
  for (const { readers } of fields) for (const reader of readers) size += sizeOf(reader, limit - size);
  return size;
}
