/**
 * Emitters that every routine of the writer shares. A routine takes the output position as `out` and returns the next
 * one. It may store whole words and vectors past that: what follows overwrites them.
 */
import type { Expr, I32, Local, Statement } from "../../wasm/code.ts";
import { increment, ret, when, whileLoop } from "../../wasm/control.ts";
import { type Func, ModuleBuilder } from "../../wasm/module.ts";
import { i32, i64 } from "../../wasm/numeric.ts";
import { v128 } from "../../wasm/simd.ts";
import { Address } from "./memory-map.ts";

export type Out = Local<"i32">;
type Flush = Func<{ end: "i32" }, "void">;
type Copy = Func<{ out: "i32"; at: "i32"; end: "i32" }, "i32">;

const COPY_STEP = 64;

export const WRITE_PARAMS = { out: "i32", first: "i32", from: "i32", to: "i32" } as const;
export type WriteRoutine = Func<typeof WRITE_PARAMS, "i32">;

/** The locals that say which node is being written, and where to. */
export interface NodeLocals {
  readonly out: Out;
  readonly node: Local<"i32">;
}

export interface ValueLocals extends NodeLocals {
  readonly row: Local<"i32">;
}

/** The writer's module, with the constants that its routines ask for. */
export class WriterModule extends ModuleBuilder {
  readonly vectors: (readonly number[])[] = [];
  readonly #hostFlush: Flush = this.import("flush", { end: "i32" }, "void");
  /**
   * The last byte stays in the buffer, since it may be a comma that is taken back. This is a function of its own because
   * V8 hoists the setup of a call to an import out of its branch.
   */
  readonly #flush: Flush = this.func("callFlush", { end: "i32" }, "void", ({ end }) => [
    this.#hostFlush.call({ end: end.tee(i32.sub(end, 1)) }),
    i32.store8(Address.output, i32.load8U(end)),
  ]);
  readonly #copy: Copy = this.func("copy", { out: "i32", at: "i32", end: "i32" }, "i32", ({ out, at, end }) => [
    whileLoop(i32.ltU(at, end), () => [
      this.makeRoom(out),
      copyVectors(out, at, COPY_STEP),
      increment(out, COPY_STEP),
      increment(at, COPY_STEP),
    ]),
    ret(i32.sub(out, i32.sub(at, end))),
  ]);

  /** Afterwards `SLACK` bytes can be written. */
  makeRoom(out: Out): Statement {
    return when(i32.gtU(out, Address.outputLimit), [this.#flush.call({ end: out }), out.set(Address.output + 1)]);
  }

  /** Writes any number of bytes. Up to `short` of them take no call and no loop, whose end is hard to predict. */
  putBytes(out: Out, at: I32, length: I32, short: number = COPY_STEP): Statement {
    return when(
      i32.leU(length, short),
      [copyVectors(out, at, short), increment(out, length)],
      out.set(this.#copy.call({ out, at, end: i32.add(at, length) })),
    );
  }

  /** A vector of `pattern` over and over. It comes from memory, because V8 would rebuild a constant at every use. */
  vector(...pattern: readonly number[]): Expr<"v128"> {
    const lanes = Array.from({ length: 16 }, (_, lane) => pattern[lane % pattern.length]);
    let index = this.vectors.findIndex((known) => known.join() === lanes.join());
    if (index < 0) index = this.vectors.push(lanes) - 1;
    return v128.load(0, Address.vectors + 16 * index);
  }

  /** Each lane's own number. */
  laneNumbers(): Expr<"v128"> {
    return this.vector(...Array(16).keys());
  }
}

function copyVectors(out: Out, at: I32, bytes: number): Statement {
  return Array.from({ length: bytes / 16 }, (_, index) => v128.store(out, v128.load(at, 16 * index), 16 * index));
}

export function ascii(character: string): number {
  return character.charCodeAt(0);
}

/** Up to eight ASCII characters as the word that holds them in memory. */
export function asciiWord(text: string): bigint {
  return [...text].reduceRight((word, character) => (word << 8n) | BigInt(ascii(character)), 0n);
}

/** Writes up to eight ASCII characters. */
export function put(out: Out, text: string): Statement {
  const store = text.length === 1 ? i32.store8(out, ascii(text)) : i64.store(out, asciiWord(text));
  return [store, increment(out, text.length)];
}

/** Writes a character if `flag` is 1, and nothing if it is 0, without a branch. */
export function putIf(out: Out, character: string, flag: I32): Statement {
  return [i32.store8(out, ascii(character)), increment(out, flag)];
}

/** Writes the short text that is stored at an address. */
export function putStored(out: Out, address: I32, offset: number): Statement {
  return [i64.store(out, i64.load(address, offset)), increment(out, storedLength(address, offset))];
}

function storedLength(address: I32, offset: number): Expr<"i32"> {
  return i32.load8U(address, offset + 7);
}
