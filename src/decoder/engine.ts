import { printProgram } from "../codegen/generate.ts";
import { GLOBAL, IMAGE_ADDRESS, STARTS_ADDRESS, type UnknownPolicy } from "../codegen/memory-map.ts";
import { NODE } from "../codegen/node-record.ts";
import { Program } from "../codegen/program.ts";
import { ZERO_BYTES_PER_ROW } from "../columns/absent.ts";
import { MAX_BATCH_BYTES } from "../limits.ts";
import type { Plan } from "../plan/plan.ts";
import type { UnknownField } from "../schema/model.ts";
import { Fault } from "../wire/fault.ts";
import { type BoundViews, bindViews } from "./bound-view.ts";
import { batchTooLarge, isLimitError } from "./budget.ts";
import { NodeBuffers } from "./buffers.ts";
import { ModuleLinker } from "./linker.ts";
import { type ElementMask, MaskLoader } from "./mask-loader.ts";
import type { RecordLoader } from "./record-loader.ts";
import { Scratch } from "./scratch.ts";
import { forgetUndoneFields, readUnknownFields } from "./unknown-fields.ts";
import type { WrongWireType } from "./wrong-wire-type.ts";

export type { ElementMask };

export interface EngineSettings {
  /** Stop after the record that takes the columns past this size. */
  readonly maxBytes: number;
  /** Stop after the first bad record. */
  readonly stopAtError: boolean;
  /** With more bad records than this, the output is good only for finding the first of them that is too many. */
  readonly maxErrors?: number;
  readonly unknownPolicy: UnknownPolicy;
  /** One for each of the plan's masks. Where there is none, all elements are read. */
  readonly masks?: readonly (ElementMask | undefined)[];
}

/** A bad record, as the generated code reports it. */
export interface BadRecord {
  readonly record: number;
  readonly offset: number;
  readonly cause: Fault | WrongWireType;
}

export interface EngineOutput {
  readonly buffers: NodeBuffers;
  /** The number of good records. */
  readonly length: number;
  /** The first record that was not decoded. */
  readonly next: number;
  readonly bad: readonly BadRecord[];
  readonly unknownBytes: number;
  readonly unknownFields: readonly UnknownField[];
  /** The size of the nodes' columns. Those that no record has share their memory. */
  readonly expandedBytes: number;
}

/** The factor from the last batch's sizes to the next one's, in 256ths: 1, with an eighth to spare. */
const HINT_UNIT = 288;

/** The slots of newly touched nodes may take this many times the cap on a batch, and this much more. */
const SLOT_ALLOWANCE = { factor: 4, bytes: 2 ** 24 };
const UNLIMITED_ROOM = 2 ** 32 - 1;

/** A plan's compiled module, and the loop that feeds it. */
export class Engine {
  readonly views: BoundViews;
  readonly #program: Program;
  readonly #linker: ModuleLinker;
  readonly #imageBytes: Uint8Array;
  /** The records of the last batch, whether it ended at the cap on its size, and the size of its rows. */
  #last: { records: number; capped: boolean; rowBytes: number };

  constructor(plan: Plan) {
    this.#program = new Program(plan, (key) => Scratch.current.hash(key));
    this.views = bindViews(plan, this.#program.image);
    this.#linker = new ModuleLinker(this.#program);
    this.#imageBytes = this.#program.image.finish();
    this.#last = { records: 1, capped: false, rowBytes: this.#program.image.get(plan.root, "maxRowBytes") };
  }

  printCode(): string {
    return printProgram(this.#program);
  }

  /** Decodes records from `start` until `end`, or until `settings` say to stop. */
  run(records: RecordLoader, start: number, end: number, settings: EngineSettings, mayRetry = true): EngineOutput {
    const scratch = Scratch.current;
    const bad: BadRecord[] = [];
    let finished: Uint8Array | null = null;
    let reached: number;
    scratch.acquire(this.#imageBytes);
    try {
      const output = this.#run(scratch, records, start, end, settings, bad);
      finished = this.#imageBytes;
      return output;
    } catch (error) {
      if (!mayRetry || !isLimitError(error) || settings.maxBytes >= MAX_BATCH_BYTES || end - start <= 1) throw error;
      reached = start + scratch.word(IMAGE_ADDRESS + NODE.count) + bad.length - 1;
    } finally {
      scratch.release(finished);
    }
    // One record took the batch far past its cap, so the batch ends before it, or is that record alone.
    return this.run(records, start, Math.max(Math.min(reached, end - 1), start + 1), settings, false);
  }

  #run(
    scratch: Scratch,
    records: RecordLoader,
    start: number,
    end: number,
    settings: EngineSettings,
    bad: BadRecord[],
  ): EngineOutput {
    const { maxBytes, stopAtError, maxErrors = Infinity, unknownPolicy } = settings;
    const mostBad = stopAtError ? 0 : maxErrors;
    const { runtime } = scratch;
    const { run } = this.#linker.exports(scratch);
    this.#begin(scratch, end - start, maxBytes);
    scratch.words[GLOBAL.unknownPolicy >>> 2] = unknownPolicy;
    records.reset();
    const masks = this.#program.masks.map((place) => new MaskLoader(scratch, place, settings.masks?.[place.index]));
    let next = start;
    let expandedBytes = 0;
    let unknownBytes = 0;
    while (next < end && (next === start || expandedBytes < maxBytes) && bad.length <= mostBad) {
      const allowance = Math.max(Math.min(maxBytes, MAX_BATCH_BYTES) - expandedBytes, 0);
      const count = records.load(scratch, next, end, allowance);
      for (const mask of masks) mask.load(next, count);
      let index = run(0, count, allowance);
      for (let left = allowance; scratch.word(GLOBAL.fault) !== 0; ) {
        const offset = scratch.word(GLOBAL.faultAddress) - scratch.word(STARTS_ADDRESS + 4 * index);
        bad.push({ record: next + index, offset, cause: this.#causeOfFault(scratch) });
        forgetUndoneFields(scratch);
        left -= scratch.word(GLOBAL.wideBytes);
        index++;
        if (bad.length > mostBad || left < 0) break;
        index = run(index, count, left);
      }
      next += index;
      unknownBytes += scratch.word(GLOBAL.unknownBytes);
      scratch.words[GLOBAL.unknownBytes >>> 2] = 0;
      expandedBytes = (runtime.measure() >>> 0) * 1024;
      if (expandedBytes > MAX_BATCH_BYTES) throw batchTooLarge();
    }
    const length = scratch.word(IMAGE_ADDRESS + NODE.count);
    const rowBytes = scratch.word(IMAGE_ADDRESS + NODE.rowBytes);
    runtime.finish();
    this.#last = { records: Math.max(next - start, 1), capped: next < end, rowBytes };
    const buffers = new NodeBuffers(scratch, this.#program.image.nodeCount, records.isMoved);
    const unknownFields = readUnknownFields(scratch, this.#program);
    return { buffers, length, next, bad, unknownBytes, unknownFields, expandedBytes };
  }

  #causeOfFault(scratch: Scratch): BadRecord["cause"] {
    const code = scratch.word(GLOBAL.fault);
    if (code !== Fault.WIRE_TYPE) return code as Fault;
    return { message: this.#program.messageAt(scratch.word(GLOBAL.faultMessage)), tag: scratch.word(GLOBAL.faultTag) };
  }

  /** Starts a batch with buffers sized after the last one's, so that in a steady stream none has to grow. */
  #begin(scratch: Scratch, offered: number, maxBytes: number): void {
    const { records, capped, rowBytes } = this.#last;
    const fitting = Math.min(maxBytes, MAX_BATCH_BYTES) / Math.max(rowBytes, ZERO_BYTES_PER_ROW) + 1;
    const rows = Math.min(offered, Math.ceil((Math.min(fitting, capped ? records : offered) * HINT_UNIT) / 256));
    const hintScale = Math.ceil(HINT_UNIT * Math.min(rows / records, capped ? 1 : 2));
    scratch.runtime.begin(IMAGE_ADDRESS + this.#imageBytes.length, rows, hintScale);
    const room = Math.min(maxBytes * SLOT_ALLOWANCE.factor + SLOT_ALLOWANCE.bytes, UNLIMITED_ROOM);
    scratch.words[GLOBAL.slotRoom >>> 2] = offered > 1 ? room : UNLIMITED_ROOM;
    scratch.words[GLOBAL.spareSlotRoom >>> 2] = room;
  }
}
