/** The output buffer of the writer, and the parameters that its routines share. */

import { type Out, SpellingModule } from "../../spelling/emitters.ts";
import type { I32, Local, Statement } from "../../wasm/code.ts";
import { increment, ret, when, whileLoop } from "../../wasm/control.ts";
import type { Func } from "../../wasm/module.ts";
import { i32 } from "../../wasm/numeric.ts";
import { v128 } from "../../wasm/simd.ts";
import { Address } from "./memory-map.ts";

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

/** The writer's module, whose output is handed to the host whenever its buffer is full. */
export class WriterModule extends SpellingModule {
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
  override makeRoom(out: Out): Statement {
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
}

function copyVectors(out: Out, at: I32, bytes: number): Statement {
  return Array.from({ length: bytes / 16 }, (_, index) => v128.store(out, v128.load(at, 16 * index), 16 * index));
}
