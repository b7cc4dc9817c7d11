/**
 * Emitters that all routines that write text share. A routine takes the output position as `out` and returns the next
 * one. It may store whole words and vectors past that: what follows overwrites them.
 */
import type { Expr, I32, Local, Statement } from "../wasm/code.ts";
import { increment, select } from "../wasm/control.ts";
import { ModuleBuilder } from "../wasm/module.ts";
import { i32, i64 } from "../wasm/numeric.ts";
import { v128 } from "../wasm/simd.ts";
import { TableAddress } from "./tables.ts";

export type Out = Local<"i32">;

/** A module whose memory starts with the tables, with the constants that its routines ask for. */
export class SpellingModule extends ModuleBuilder {
  readonly vectors: (readonly number[])[] = [];

  /** A vector of `pattern` over and over. It comes from memory, because V8 would rebuild a constant at every use. */
  vector(...pattern: readonly number[]): Expr<"v128"> {
    const lanes = Array.from({ length: 16 }, (_, lane) => pattern[lane % pattern.length]);
    let index = this.vectors.findIndex((known) => known.join() === lanes.join());
    if (index < 0) index = this.vectors.push(lanes) - 1;
    return v128.load(0, TableAddress.vectors + 16 * index);
  }

  /** Comes before each step of a routine whose text has no bound. Here the host has made room for all of it. */
  makeRoom(_out: Out): Statement {
    return false;
  }

  /** Each lane's own number. */
  laneNumbers(): Expr<"v128"> {
    return this.vector(...Array(16).keys());
  }
}

export function ascii(character: string): number {
  return character.charCodeAt(0);
}

/** Up to eight ASCII characters as the word that holds them in memory. */
function asciiWord(text: string): bigint {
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

export function bitAt(bitmap: I32, index: Local<"i32">): Expr<"i32"> {
  return i32.and(i32.shrU(i32.load8U(i32.add(bitmap, i32.shrU(index, 3))), i32.and(index, 7)), 1);
}

/** Writes `true` for 1 and `false` for 0. */
export function putBool(out: Out, flag: Local<"i32">): Statement {
  return [
    i64.store(out, select("i64", flag, asciiWord("true"), asciiWord("false"))),
    increment(out, i32.sub("false".length, flag)),
  ];
}

function storedLength(address: I32, offset: number): Expr<"i32"> {
  return i32.load8U(address, offset + 7);
}
