/** The blocks of LZ4 and Snappy, which both alternate literal bytes with copies of earlier output. */
import type { Expr, I32, Local, Statement } from "../wasm/code.ts";
import { block, br, brIf, increment, loop, ret, when } from "../wasm/control.ts";
import { compileModule, growMemory, instantiate, newMemory, PAGE_BYTES } from "../wasm/host.ts";
import { type Locals, ModuleBuilder, type NewLocal } from "../wasm/module.ts";
import { i32, i64 } from "../wasm/numeric.ts";
import { v128 } from "../wasm/simd.ts";

/** Copies move 16 bytes at a time, so they read and write up to this far past their end. */
const SLACK_BYTES = 32;
/** The memory holds the place where reading stopped, then output, then input. */
const STOPPED_AT = 0;
const OUTPUT_AT = 16;
const INVALID = -1;

/** Input lies from `at` to `end`, and there is room from `out` to `outEnd`. A copy may reach back to `floor`. */
const PARAMS = { at: "i32", end: "i32", floor: "i32", out: "i32", outEnd: "i32" } as const;
type Cursor = Locals<typeof PARAMS>;
type Decode = (at: number, end: number, floor: number, out: number, outEnd: number) => number;
type BlockFormat = "lz4" | "snappy";

const compiled: Partial<Record<BlockFormat, WebAssembly.Module>> = {};

/** Decodes into a window of output, to which its positions refer. */
export class Lz77Decoder {
  readonly #memory = newMemory(PAGE_BYTES);
  readonly #decode: Decode;
  #bytes = new Uint8Array(this.#memory.buffer);
  #inputAt = 0;
  /** How many bytes of input wait for the rest of their element. Only Snappy leaves any. */
  pending = 0;

  constructor(format: BlockFormat) {
    if (!compiled[format]) {
      const module = new ModuleBuilder();
      module.export(module.func("decode", PARAMS, "i32", format === "lz4" ? lz4Sequences : snappyElements));
      compiled[format] = compileModule(module);
    }
    this.#decode = instantiate<{ decode: Decode }>(compiled[format], { memory: this.#memory }).decode;
  }

  /** Starts afresh, with a window of this size. */
  open(windowBytes: number): void {
    this.#inputAt = OUTPUT_AT + windowBytes + SLACK_BYTES;
    this.pending = 0;
    this.#reserve(this.#inputAt);
  }

  /** Valid until the next call of `open` or `decode`. */
  window(start: number, end: number): Uint8Array {
    return this.#bytes.subarray(OUTPUT_AT + start, OUTPUT_AT + end);
  }

  /** Writes from `start` to at most `limit`, and gives the end of the output. Copies may reach back to `floor`. */
  decode(input: Uint8Array, floor: number, start: number, limit: number): number {
    const at = this.#inputAt;
    const end = at + this.pending + input.length;
    this.#reserve(end + SLACK_BYTES);
    const bytes = this.#bytes;
    bytes.set(input, at + this.pending);
    const out = this.#decode(at, end, OUTPUT_AT + floor, OUTPUT_AT + start, OUTPUT_AT + limit);
    if (out === INVALID) throw new Error("a block is invalid");
    const stopped = bytes[0] | (bytes[1] << 8) | (bytes[2] << 16) | (bytes[3] << 24);
    this.pending = end - stopped;
    if (stopped > at && stopped < end) bytes.copyWithin(at, stopped, end);
    return out - OUTPUT_AT;
  }

  #reserve(bytes: number): void {
    if (bytes <= this.#bytes.length) return;
    growMemory(this.#memory, Math.max(bytes, 1.25 * this.#bytes.length));
    this.#bytes = new Uint8Array(this.#memory.buffer);
  }
}

/** A whole block. Each sequence is a token, literals and a copy, and the last has no copy. */
function lz4Sequences(cursor: Cursor, local: NewLocal): Statement {
  const { at, end } = cursor;
  const [token, length, offset, byte] = [local("i32"), local("i32"), local("i32"), local("i32")];
  const nextByte = (into: Local<"i32">): Statement => [
    refuse(i32.geU(at, end)),
    into.set(i32.load8U(at)),
    increment(at),
  ];
  const readLength = (nibble: I32): Statement =>
    when(
      i32.eq(length.tee(nibble), 15),
      loop((again) => [nextByte(byte), increment(length, byte), brIf(again, i32.eq(byte, 255))]),
    );
  return loop((again) => [
    nextByte(token),
    readLength(i32.shrU(token, 4)),
    refuse(i32.gtU(length, i32.sub(end, at))),
    copyLiteral(cursor, length, local),
    when(i32.gtU(i32.add(at, 2), end), [refuse(i32.ne(at, end)), stop(cursor)]),
    offset.set(i32.load16U(at)),
    increment(at, 2),
    readLength(i32.and(token, 15)),
    increment(length, 4),
    copyMatch(cursor, offset, length, local),
    br(again),
  ]);
}

/** The elements after a block's length. It stops before one that is not all there. */
function snappyElements(cursor: Cursor, local: NewLocal): Statement {
  const { at, end, out, outEnd } = cursor;
  const [tag, length, offset, next] = [local("i32"), local("i32"), local("i32"), local("i32")];
  return [
    block((exit) =>
      loop((again) => {
        const header = (bytes: I32): Statement => brIf(exit, i32.gtU(next.tee(i32.add(at, bytes)), end));
        const literal = [
          next.set(i32.add(at, 1)),
          // From 60 on, it says how many bytes hold the length.
          when(i32.geU(length, 60), [
            header(i32.sub(length, 58)),
            length.set(i32.and(i32.load(at, 1), i32.shrU(-1, i32.shl(i32.sub(63, length), 3)))),
          ]),
          refuse(i32.geU(length, i32.sub(outEnd, out))),
          increment(length),
          brIf(exit, i32.gtU(length, i32.sub(end, next))),
          at.set(next),
          copyLiteral(cursor, length, local),
          br(again),
        ];
        const nearCopy = [
          header(2),
          offset.set(i32.or(i32.shl(i32.shrU(tag, 5), 8), i32.load8U(at, 1))),
          length.set(i32.add(i32.and(length, 7), 4)),
        ];
        const farCopy = [
          when(i32.and(tag, 1), [header(5), offset.set(i32.load(at, 1))], [header(3), offset.set(i32.load16U(at, 1))]),
          increment(length),
        ];
        return [
          brIf(exit, i32.geU(at, end)),
          length.set(i32.shrU(tag.tee(i32.load8U(at)), 2)),
          when(i32.eqz(i32.and(tag, 3)), literal),
          when(i32.and(tag, 2), farCopy, nearCopy),
          at.set(next),
          copyMatch(cursor, offset, length, local),
          br(again),
        ];
      }),
    ),
    stop(cursor),
  ];
}

function refuse(condition: I32): Statement {
  return when(condition, ret(INVALID));
}

function stop({ at, out }: Cursor): Statement {
  return [i32.store(STOPPED_AT, at), ret(out)];
}

function copyLiteral(cursor: Cursor, length: Local<"i32">, local: NewLocal): Statement {
  const { at, out, outEnd } = cursor;
  return [
    refuse(i32.gtU(length, i32.sub(outEnd, out))),
    copy(out, at, length, 16, local),
    increment(at, length),
    increment(out, length),
  ];
}

/** A copy may overlap its own output, so no step is wider than the offset. */
function copyMatch(cursor: Cursor, offset: Local<"i32">, length: Local<"i32">, local: NewLocal): Statement {
  const { floor, out, outEnd } = cursor;
  const from = local("i32");
  const inSteps = (width: Width): Statement => copy(out, from, length, width, local);
  return [
    refuse(i32.geU(i32.sub(offset, 1), i32.sub(out, floor))),
    refuse(i32.gtU(length, i32.sub(outEnd, out))),
    from.set(i32.sub(out, offset)),
    when(i32.geU(offset, 16), inSteps(16), when(i32.geU(offset, 8), inSteps(8), inSteps(1))),
    increment(out, length),
  ];
}

const MOVES = {
  1: (to: I32, from: I32): Statement => i32.store8(to, i32.load8U(from)),
  8: (to: I32, from: I32): Statement => i64.store(to, i64.load(from)),
  16: (to: I32, from: I32): Statement => v128.store(to, v128.load(from)),
};
type Width = keyof typeof MOVES;

function copy(to: Expr<"i32">, from: Expr<"i32">, length: Expr<"i32">, width: Width, local: NewLocal): Statement {
  const done = local("i32");
  return [
    MOVES[width](to, from),
    when(i32.gtU(length, width), [
      done.set(width),
      loop((again) => [
        MOVES[width](i32.add(to, done), i32.add(from, done)),
        brIf(again, i32.ltU(done.tee(i32.add(done, width)), length)),
      ]),
    ]),
  ];
}
