import { printProgram } from "../codegen/generate.ts";
import { BOUNDS_ADDRESS, type Fault, GLOBAL, IMAGE_ADDRESS, NODE } from "../codegen/layout.ts";
import { Program } from "../codegen/program.ts";
import { MAX_BATCH_BYTES } from "../limits.ts";
import type { Plan } from "../plan/plan.ts";

import { NodeBuffers } from "./buffers.ts";
import type { Input } from "./input.ts";
import { Linker } from "./linker.ts";
import { batchTooLarge, Scratch } from "./scratch.ts";

/** A bad record, as the generated code reports it. */
export interface RecordFault {
  readonly record: number;
  readonly fault: Fault;
  readonly offset: number;
}

/** What one run over some records gave. */
export interface Run {
  readonly buffers: NodeBuffers;
  /** The number of good records. */
  readonly length: number;
  readonly next: number;
  readonly faults: readonly RecordFault[];
  readonly unknownBytes: number;
  readonly expandedBytes: number;
}

/** Guesses of sizes are scaled in 256ths, and given an eighth to spare. */
const HINT_UNIT = 288;

/** A plan's compiled module, and the loop that feeds it. */
export class Engine {
  readonly #program: Program;
  readonly #linker: Linker;
  readonly #imageBytes: Uint8Array;
  readonly #rowBytes: number;
  /** The records of the last batch, and whether it ended at the cap on its size. */
  #last = { records: 1, capped: false };

  constructor(plan: Plan) {
    this.#program = new Program(plan, (key) => Scratch.current.hash(key));
    this.#linker = new Linker(this.#program);
    this.#imageBytes = this.#program.image.finish();
    this.#rowBytes = this.#program.image.get(plan.root, "rowBytes");
  }

  printCode(): string {
    return printProgram(this.#program);
  }

  /** Decodes records from `start` until `end`, until they pass `maxBytes`, or unless `skip` until one is bad. */
  run(input: Input, start: number, end: number, maxBytes: number, skip: boolean): Run {
    const scratch = Scratch.current;
    let finished = false;
    scratch.acquire(this.#imageBytes);
    try {
      const run = this.#run(scratch, input, start, end, maxBytes, skip);
      finished = true;
      return run;
    } finally {
      scratch.release(finished ? this.#imageBytes : null);
    }
  }

  #run(scratch: Scratch, input: Input, start: number, end: number, maxBytes: number, skip: boolean): Run {
    const { runtime } = scratch;
    const { run } = this.#linker.exports(scratch);
    this.#begin(scratch, end - start, maxBytes);
    input.reset();
    const faults: RecordFault[] = [];
    let next = start;
    let expandedBytes = 0;
    let unknownBytes = 0;
    while (next < end && (next === start || expandedBytes < maxBytes) && (skip || faults.length === 0)) {
      const allowance = Math.max(Math.min(maxBytes, MAX_BATCH_BYTES) - expandedBytes, 0);
      const count = input.load(scratch, next, end, allowance);
      let index = run(0, count, allowance);
      for (let left = allowance; scratch.word(GLOBAL.fault) !== 0; ) {
        const offset = scratch.word(GLOBAL.faultAddress) - scratch.word(BOUNDS_ADDRESS + 8 * index);
        faults.push({ record: next + index, fault: scratch.word(GLOBAL.fault) as Fault, offset });
        left -= scratch.word(GLOBAL.wideBytes);
        index++;
        if (!skip || left < 0) break;
        index = run(index, count, left);
      }
      next += index;
      unknownBytes += scratch.word(GLOBAL.unknownBytes);
      scratch.words[GLOBAL.unknownBytes >>> 2] = 0;
      expandedBytes = (runtime.measure() >>> 0) * 1024;
      if (expandedBytes > MAX_BATCH_BYTES) throw batchTooLarge();
    }
    const length = scratch.word(IMAGE_ADDRESS + NODE.count);
    runtime.finish();
    this.#last = { records: Math.max(next - start, 1), capped: next < end };
    return {
      buffers: new NodeBuffers(scratch, this.#program.image),
      length,
      next,
      faults,
      unknownBytes,
      expandedBytes,
    };
  }

  /** Starts a batch with buffers sized after the last one's, so that in a steady stream none has to grow. */
  #begin(scratch: Scratch, offered: number, maxBytes: number): void {
    const { records, capped } = this.#last;
    const fitting = Math.ceil(Math.min(maxBytes, MAX_BATCH_BYTES) / Math.max(this.#rowBytes, 1));
    const rows = Math.min(offered, fitting + 1, capped ? Math.ceil((records * HINT_UNIT) / 256) : offered);
    const hintScale = Math.ceil(HINT_UNIT * Math.min(rows / records, capped ? 1 : 2));
    scratch.runtime.begin(IMAGE_ADDRESS + this.#imageBytes.length, rows, hintScale);
  }
}
