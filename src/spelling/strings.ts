import type { Expr, I32, Local, Statement } from "../wasm/code.ts";
import { forRange, increment, ret, select, when, whileLoop } from "../wasm/control.ts";
import type { Func } from "../wasm/module.ts";
import { i32 } from "../wasm/numeric.ts";
import { i8x16, i16x8, i32x4, v128 } from "../wasm/simd.ts";
import { ascii, putStored, type SpellingModule } from "./emitters.ts";

/** Leads the UTF-8 of U+0080 to U+00BF, whose second byte is the code point itself. */
const C1_LEAD = 0xc2;

/** With the C0 controls, the first bytes of all that any table escapes. */
export const MAY_NEED_ESCAPE = [ascii('"'), ascii("\\"), 0x7f, C1_LEAD];

export const TEXT_PARAMS = { out: "i32", at: "i32", end: "i32", escapes: "i32" } as const;
export type TextRoutine = Func<typeof TEXT_PARAMS, "i32">;
export type BytesRoutine = Func<{ out: "i32"; at: "i32"; end: "i32" }, "i32">;

/** A bit for each of sixteen bytes that is a C0 control or one of `others`. */
function specialBytes(module: SpellingModule, bytes: Local<"v128">, others: readonly number[]): Expr<"i32"> {
  const found = others.reduce(
    (lanes, byte) => v128.or(lanes, i8x16.eq(bytes, module.vector(byte))),
    i8x16.eq(v128.and(bytes, module.vector(0xe0)), i8x16.splat(0)),
  );
  return i8x16.bitmask(found);
}

/** How many of sixteen bytes come before the first special one. */
export function ordinaryBytes(module: SpellingModule, bytes: Local<"v128">, others: readonly number[]): Expr<"i32"> {
  return i32.ctz(i32.or(specialBytes(module, bytes, others), 1 << 16));
}

/** Copies valid UTF-8, and replaces each character that any table escapes with its entry in `escapes`. */
export function escapeRoutine(module: SpellingModule): TextRoutine {
  return module.func("escape", TEXT_PARAMS, "i32", ({ out, at, end, escapes }, local) => {
    const [bytes, block, special, next, entry] = [
      local("v128"),
      local("i32"),
      local("i32"),
      local("i32"),
      local("i32"),
    ];
    // Each step leaves the sixteen bytes from `at` stored at `out`.
    const escapeNext = [
      next.set(i32.add(block, i32.ctz(special))),
      when(i32.geU(next, end), ret(i32.add(out, i32.sub(end, at)))),
      increment(out, i32.sub(next, at)),
      increment(next, i32.eq(i32.load8U(next), C1_LEAD)),
      entry.set(i32.add(escapes, i32.shl(i32.load8U(next), 3))),
      putStored(out, entry, 0),
      v128.store(out, v128.load(at.tee(i32.add(next, 1)))),
      special.set(i32.and(special, i32.sub(special, 1))),
    ];
    return [
      // Blocks advance by a constant, so that the next one is loaded while this one's escapes are written.
      forRange(block, at, end, 16, [
        module.makeRoom(out),
        v128.store(out, v128.load(at)),
        bytes.set(v128.load(block)),
        special.set(specialBytes(module, bytes, MAY_NEED_ESCAPE)),
        whileLoop(special, () => escapeNext),
        // A character of two bytes may have taken `at` into the next block.
        next.set(i32.add(block, 16)),
        next.set(select("i32", i32.gtU(at, next), at, next)),
        increment(out, i32.sub(next, at)),
        at.set(next),
      ]),
      ret(i32.sub(out, i32.sub(at, end))),
    ];
  });
}

/** Standard, padded base64, twelve bytes a step. */
export function base64Routine(module: SpellingModule): BytesRoutine {
  return module.func("base64", { out: "i32", at: "i32", end: "i32" }, "i32", ({ out, at, end }, local) => {
    const [bytes, left] = [local("v128"), local("i32")];
    const thirds = (count: I32): Expr<"i32"> => i32.divU(i32.add(count, 2), 3);
    return [
      whileLoop(i32.gtU(i32.sub(end, at), 12), () => [
        module.makeRoom(out),
        bytes.set(v128.load(at)),
        toBase64(module, bytes),
        v128.store(out, bytes),
        increment(out, 16),
        increment(at, 12),
      ]),
      left.set(i32.sub(end, at)),
      bytes.set(v128.and(v128.load(at), i8x16.gtS(i8x16.splat(left), module.laneNumbers()))),
      toBase64(module, bytes),
      v128.store(out, bytes),
      i32.store16(i32.add(out, thirds(i32.shl(left, 2))), ascii("=") * 0x101),
      ret(i32.add(out, i32.shl(thirds(left), 2))),
    ];
  });
}

/** Replaces the first twelve bytes with their sixteen characters. */
function toBase64(module: SpellingModule, bytes: Local<"v128">): Statement {
  // Each 32-bit lane takes three bytes as one big-endian number, and moves its four sextets to a byte each.
  const triples = [0, 3, 6, 9].flatMap((first) => [first + 2, first + 1, first, first]);
  const sextets = [i32x4.shrU(bytes, 18), i32x4.shrU(bytes, 4), i32x4.shl(bytes, 10), i32x4.shl(bytes, 24)].map(
    (moved, place) => v128.and(moved, module.vector(...[0, 1, 2, 3].map((byte) => (byte === place ? 0x3f : 0)))),
  );
  // The alphabet is five runs. 0 to 25 get index 0, 26 to 51 index 1, and each later sextet an index of its own.
  const run = i8x16.sub(i8x16.subSatU(bytes, module.vector(51)), i8x16.gtS(bytes, module.vector(25)));
  const distances = [ascii("A"), ascii("a") - 26, ...Array(10).fill(ascii("0") - 52), ascii("+") - 62, ascii("/") - 63];
  return [
    bytes.set(i8x16.shuffle(bytes, bytes, triples)),
    bytes.set(sextets.reduce(v128.or)),
    bytes.set(i8x16.add(bytes, i8x16.swizzle(module.vector(...distances), run))),
  ];
}

/** The sixteen lower-case hex digits of eight bytes, which are the given lanes. */
export function hexDigits(module: SpellingModule, bytes: Local<"v128">, lanes: readonly number[]): Expr<"v128"> {
  const pairs = lanes.flatMap((lane) => [lane, 16 + lane]);
  const nibbles = v128.and(i8x16.shuffle(i16x8.shrU(bytes, 4), bytes, pairs), module.vector(15));
  return i8x16.swizzle(module.vector(...[..."0123456789abcdef"].map(ascii)), nibbles);
}

export function hexRoutine(module: SpellingModule): BytesRoutine {
  return module.func("hex", { out: "i32", at: "i32", end: "i32" }, "i32", ({ out, at, end }, local) => {
    const bytes = local("v128");
    return [
      whileLoop(i32.ltU(at, end), () => [
        module.makeRoom(out),
        bytes.set(v128.load64Zero(at)),
        v128.store(out, hexDigits(module, bytes, [0, 1, 2, 3, 4, 5, 6, 7])),
        increment(out, 16),
        increment(at, 8),
      ]),
      ret(i32.sub(out, i32.shl(i32.sub(at, end), 1))),
    ];
  });
}
