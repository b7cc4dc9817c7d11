/** A batch's buffers come from one bump allocator, which is reset for the next batch. */
import { MAX_BATCH_BYTES } from "../../limits.ts";
import type { Expr, I32, Statement } from "../../wasm/code.ts";
import { brIf, increment, loop, ret, when } from "../../wasm/control.ts";
import type { Func, ModuleBuilder } from "../../wasm/module.ts";
import { i32, i64, memory } from "../../wasm/numeric.ts";
import { i32x4, v128 } from "../../wasm/simd.ts";
import { maxU } from "../bytes.ts";
import { global, SLACK } from "../memory-map.ts";
import { BULK_BYTES } from "./copy.ts";
import type { RuntimeFunctions } from "./interface.ts";

export interface Arena {
  /** Throws a limit error. */
  readonly overflow: Func<Record<never, never>, "void">;
  /** Moves the top of the arena up, growing the memory so that the slack after it stays. */
  readonly advance: (bytes: I32) => Statement;
  readonly allocate: Func<{ count: "i32"; width: "i32" }, "i32">;
  readonly allocateZeroed: Func<{ count: "i32"; width: "i32" }, "i32">;
  /** Copies `length` bytes, and zeroes what it overran. */
  readonly copy: Func<{ to: "i32"; from: "i32"; length: "i32" }, "void">;
}

/** Room before each buffer, where lengths get their leading zero when they become offsets in place. */
const LEAD = 16;
const PAGE_BITS = 16;
/** The last page is left out, so that every address and its slack fit 32 bits. */
const MAX_PAGES = 0xffff;

export function zeroVector(): Expr<"v128"> {
  return i32x4.splat(0);
}

export function defineArena(module: ModuleBuilder, runtime: RuntimeFunctions): Arena {
  const overflow = module.import("overflow", {}, "void");
  const exhausted = module.import("exhausted", {}, "void");

  const grow = module.func("growMemory", { bytes: "i32" }, "void", ({ bytes }, local) => {
    const [needed, wanted] = [local("i32"), local("i32")];
    const end = i64.add(i64.add(i64.extendU(global("top").get()), i64.extendU(bytes)), SLACK);
    const growTo = (pages: I32): I32 => i32.ne(memory.grow(i32.sub(pages, memory.size())), -1);
    return [
      needed.set(i32.add(i32.wrap(i64.shrU(end, PAGE_BITS)), 1)),
      wanted.set(maxU(needed, i32.add(memory.size(), i32.shrU(memory.size(), 1)))),
      when(i32.gtU(wanted, MAX_PAGES), wanted.set(MAX_PAGES)),
      when(i32.gtU(needed, wanted), overflow.call({})),
      when(i32.eqz(growTo(wanted)), when(i32.eqz(growTo(needed)), exhausted.call({}))),
      global("limit").set(i32.sub(i32.shl(memory.size(), PAGE_BITS), SLACK)),
    ];
  });

  const advance = (bytes: I32): Statement => [
    when(i32.gtU(bytes, i32.sub(global("limit").get(), global("top").get())), grow.call({ bytes })),
    global("top").add(bytes),
  ];

  const allocate = module.func("allocate", { count: "i32", width: "i32" }, "i32", ({ count, width }, local) => {
    const [start, bytes] = [local("i32"), local("i32")];
    return [
      when(i64.gtU(i64.mul(i64.extendU(count), i64.extendU(width)), MAX_BATCH_BYTES), overflow.call({})),
      start.set(global("top").get()),
      bytes.set(i32.and(i32.add(i32.mul(count, width), LEAD + SLACK + 15), -16)),
      advance(bytes),
      ret(i32.add(start, LEAD)),
    ];
  });

  const allocateZeroed = module.func("allocateZeroed", allocate.params, "i32", ({ count, width }, local) => {
    const [start, at, end] = [local("i32"), local("i32"), local("i32")];
    const zero = [v128.store(at, zeroVector()), v128.store(at, zeroVector(), 16), increment(at, 32)];
    return [
      at.set(start.tee(allocate.call({ count, width }))),
      // One vector more, since slots are read a vector at a time.
      end.set(i32.add(i32.add(start, i32.mul(count, width)), 16)),
      when(
        i32.ltU(i32.sub(end, start), BULK_BYTES),
        loop((again) => [zero, brIf(again, i32.ltU(at, end))]),
        memory.fill(start, 0, i32.sub(end, start)),
      ),
      ret(start),
    ];
  });

  const copy = module.func("copy", runtime.copyBytes.params, "void", (params) => {
    const end = i32.add(params.to, params.length);
    return [runtime.copyBytes.call(params), [0, 16, 32, 48].map((offset) => v128.store(end, zeroVector(), offset))];
  });

  return { overflow, advance, allocate, allocateZeroed, copy };
}
