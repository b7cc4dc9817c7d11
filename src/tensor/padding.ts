/** Cuts or pads rows of numbers to one width. Narrow rows go through a small WebAssembly module, with no branch on a length. */

import { minU } from "../codegen/bytes.ts";
import type { Values } from "../columns/types.ts";
import { brIf, forRange, increment, loop } from "../wasm/control.ts";
import { compileModule, instantiate, newMemory, PAGE_BYTES } from "../wasm/host.ts";
import { ModuleBuilder } from "../wasm/module.ts";
import { i32 } from "../wasm/numeric.ts";
import { v128 } from "../wasm/simd.ts";
import { bytesOf } from "./tensor.ts";

/** Rows of elements in ascending order: row `i` is `starts[i]` up to `ends[i]`. */
export interface Rows {
  readonly starts: Int32Array;
  readonly ends: Int32Array;
}

/** Wider rows repay a call of `set` for each. */
const NARROW_BYTES = 1024;
const CHUNK_ROWS = 2048;
const CHUNK_BYTES = 16_384;
const VECTOR_BYTES = 16;

// The module's memory. Rows are read and written in whole vectors, so each region leaves room to overrun.
/** Bytes of all ones end here, and zeros start: the mask that keeps `n` bytes is `n` before it. */
const MASK_AT = NARROW_BYTES;
const FILL_AT = MASK_AT + NARROW_BYTES;
const STARTS_AT = FILL_AT + NARROW_BYTES;
const ENDS_AT = STARTS_AT + 4 * CHUNK_ROWS;
const SOURCE_AT = ENDS_AT + 4 * CHUNK_ROWS;
const TARGET_AT = SOURCE_AT + CHUNK_BYTES + NARROW_BYTES;

interface Padding {
  readonly target: Uint8Array;
  readonly source: Uint8Array;
  readonly fill: Uint8Array;
  /** The bytes of an element, and of a row of the target. */
  readonly size: number;
  readonly stride: number;
}

interface Padder {
  readonly bytes: Uint8Array;
  readonly words: Int32Array;
  /** Pads `count` rows of elements of `size` bytes. The source begins with the first row's start. */
  pad(count: number, size: number, stride: number): void;
}

let padder: Padder | undefined;

/** `target` is all zeros and not empty, and its length sets the width. `fill` is repeated along each row. */
export function padNumbers(target: Values, source: Values, rows: Rows, fill: Values): void {
  const stride = target.byteLength / rows.starts.length;
  const pad = stride > NARROW_BYTES ? padWide : padNarrow;
  pad(
    { target: bytesOf(target), source: bytesOf(source), fill: bytesOf(fill), size: target.BYTES_PER_ELEMENT, stride },
    rows,
  );
}

function padWide({ target, source, fill, size, stride }: Padding, { starts, ends }: Rows): void {
  const fillRow = fill.some((byte) => byte !== 0) && fillWith(new Uint8Array(stride), fill);
  for (let row = 0, to = 0; row < starts.length; row++, to += stride) {
    const from = starts[row] * size;
    const kept = Math.min(ends[row] * size - from, stride);
    if (kept > 0) target.set(source.subarray(from, from + kept), to);
    if (fillRow) target.set(fillRow.subarray(kept), to + kept);
  }
}

function padNarrow({ target, source, fill, size, stride }: Padding, { starts, ends }: Rows): void {
  padder ??= newPadder();
  const { bytes, words, pad } = padder;
  const mostRows = Math.min(Math.floor(CHUNK_BYTES / stride), CHUNK_ROWS);
  fillWith(bytes.subarray(FILL_AT, FILL_AT + stride), fill);
  for (let first = 0, count = 0; first < starts.length; first += count) {
    const from = starts[first] * size;
    const sourceEnd = (): number => starts[first + count - 1] * size + stride;
    count = Math.min(mostRows, starts.length - first);
    // Rows that are cut take more room in the source than in the target.
    while (sourceEnd() - from > CHUNK_BYTES) count >>= 1;
    bytes.set(source.subarray(from, sourceEnd()), SOURCE_AT);
    words.set(starts.subarray(first, first + count), STARTS_AT / 4);
    words.set(ends.subarray(first, first + count), ENDS_AT / 4);
    pad(count, size, stride);
    target.set(bytes.subarray(TARGET_AT, TARGET_AT + count * stride), first * stride);
  }
}

/** Writes `pattern` over and over to the end of `target`, which is no shorter. */
export function fillWith<T extends Uint8Array | Int32Array>(target: T, pattern: T): T {
  target.set(pattern);
  for (let done = pattern.length; done < target.length; done *= 2) target.copyWithin(done, 0, done);
  return target;
}

function newPadder(): Padder {
  const memory = newMemory(PAGE_BYTES, PAGE_BYTES);
  const { pad } = instantiate<Pick<Padder, "pad">>(compileModule(buildModule()), { memory });
  return { pad, bytes: new Uint8Array(memory.buffer).fill(0xff, 0, MASK_AT), words: new Int32Array(memory.buffer) };
}

/** Every row takes the same steps: a mask picks each byte from the source or from the fill. */
function buildModule(): ModuleBuilder {
  const module = new ModuleBuilder();
  const params = { count: "i32", size: "i32", stride: "i32" } as const;
  const pad = module.func("pad", params, "void", ({ count, size, stride }, local) => {
    const [row, origin, start, from, to, mask, at] = Array.from({ length: 7 }, () => local("i32"));
    const fill = local("v128");
    const differences = v128.xor(v128.load(i32.add(from, at), SOURCE_AT), fill.tee(v128.load(at, FILL_AT)));
    const picked = v128.xor(v128.and(differences, v128.load(i32.add(mask, at))), fill);
    return [
      origin.set(i32.load(0, STARTS_AT)),
      forRange(row, 0, i32.shl(count, 2), 4, [
        from.set(i32.mul(i32.sub(start.tee(i32.load(row, STARTS_AT)), origin), size)),
        mask.set(i32.sub(MASK_AT, minU(i32.mul(i32.sub(i32.load(row, ENDS_AT), start), size), stride))),
        at.set(0),
        loop((again) => [
          v128.store(i32.add(to, at), picked, TARGET_AT),
          brIf(again, i32.ltU(at.tee(i32.add(at, VECTOR_BYTES)), stride)),
        ]),
        increment(to, stride),
      ]),
    ];
  });
  module.export(pad);
  return module;
}
