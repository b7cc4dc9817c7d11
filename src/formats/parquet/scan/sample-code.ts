/** Emits the code that takes a sample of a leaf, and counts its repeats and the widths of its deltas. */
import type { Expr, I32, Local, Statement } from "../../../wasm/code.ts";
import { brIf, forRange, increment, ret, select, when, whileLoop } from "../../../wasm/control.ts";
import type { ModuleBuilder, NewLocal } from "../../../wasm/module.ts";
import { i32, memory } from "../../../wasm/numeric.ts";
import {
  LEAF_AT,
  RUN,
  SAMPLE_AT,
  SAMPLED_BYTES,
  SLOT_BYTES,
  Slot,
  TABLE_AT,
  TALLY_AT,
  TALLY_WORDS,
  TallyWord,
} from "./memory-map.ts";
import { hashString, NUMBER, newSpan, numberAt, rowAt, STRINGS, shortHash, stringAt } from "./values-code.ts";

/** The runs start `stride` values apart. */
const RUNS = { runs: "i32", stride: "i32" } as const;
/** A long string is hashed by this many of its words, evenly spread. */
const MAX_HASHED_WORDS = 16;
/** Indexes are bit-packed in groups of this many, unless all are equal. */
const INDEX_GROUP = 8;
/** The deltas of a block are stored as their excess over the least of them. */
const RUNS_PER_BLOCK = 4;

export function emitSampling(module: ModuleBuilder): void {
  emitSampleNumbers(module);
  emitSampleStrings(module);
  emitTally(module);
  emitDeltaBits(module);
}

function emitSampleNumbers(module: ModuleBuilder): void {
  const sample = module.func("sampleNumbers", { ...RUNS, ...NUMBER }, "void", ({ runs, stride, width }, local) =>
    eachSampled(runs, stride, local, (index, put) => put(numberAt(i32.mul(index, width), width), width)),
  );
  module.export(sample);
}

function emitSampleStrings(module: ModuleBuilder): void {
  const sample = module.func("sampleStrings", { ...RUNS, ...STRINGS }, "void", (params, local) => {
    const [value, hash] = [newSpan(local), local("i64")];
    const step = select(
      "i32",
      i32.gtU(value.length, 8 * MAX_HASHED_WORDS),
      i32.divU(value.length, MAX_HASHED_WORDS),
      8,
    );
    return eachSampled(params.runs, params.stride, local, (index, put) => [
      stringAt(params, rowAt(params, index), value),
      hashString(value, step, hash, local),
      put(hash, i32.add(value.length, 4)),
    ]);
  });
  module.export(sample);
}

/** Runs `body` for the index of each sampled value. It must `put` 64 bits that stand for the value, and its size. */
function eachSampled(
  runs: I32,
  stride: I32,
  local: NewLocal,
  body: (index: Local<"i32">, put: (bits: Expr<"i64">, size: I32) => Statement) => Statement,
): Statement {
  const [count, index] = [local("i32"), local("i32")];
  const entry = i32.mul(count, SAMPLED_BYTES);
  const put = (bits: Expr<"i64">, size: I32): Statement => [
    i32.store(entry, shortHash(bits), SAMPLE_AT),
    i32.store(entry, size, SAMPLE_AT + 4),
  ];
  return forRange(count, 0, i32.mul(runs, RUN), 1, [
    index.set(i32.add(i32.mul(i32.divU(count, RUN), stride), i32.remU(count, RUN))),
    body(index, put),
  ]);
}

/** A value counts once in each run: repeats within one say nothing of the rest of the leaf, as sorted values show. */
function emitTally(module: ModuleBuilder): void {
  const add = (word: I32, amount: I32): Statement =>
    i32.store(i32.shl(word, 2), i32.add(i32.load(i32.shl(word, 2), TALLY_AT), amount), TALLY_AT);
  const byRuns = (runs: I32): I32 => i32.add(TallyWord.BY_RUNS, select("i32", i32.ltU(runs, 3), runs, 3));
  const hashAt = (index: I32): Expr<"i32"> => i32.load(i32.mul(index, SAMPLED_BYTES), SAMPLE_AT);
  const tally = module.func("tally", { size: "i32" }, "void", ({ size }, local) => {
    const [index, hash, run, slot, earlier, shift, mask, differences] = Array.from({ length: 8 }, () => local("i32"));
    const lastRun = i32.load8U(slot, TABLE_AT + Slot.LAST_RUN);
    const findSlot = [
      slot.set(i32.mul(i32.shrU(hash, shift), SLOT_BYTES)),
      whileLoop(lastRun, (found) => [
        brIf(found, i32.eq(i32.load(slot, TABLE_AT + Slot.HASH), hash)),
        slot.set(i32.and(i32.add(slot, SLOT_BYTES), mask)),
      ]),
    ];
    const countRun = [
      earlier.set(i32.load8U(slot, TABLE_AT + Slot.RUNS)),
      i32.store(slot, hash, TABLE_AT + Slot.HASH),
      i32.store8(slot, run, TABLE_AT + Slot.LAST_RUN),
      i32.store8(slot, i32.add(earlier, 1), TABLE_AT + Slot.RUNS),
      add(byRuns(earlier), -1),
      add(byRuns(i32.add(earlier, 1)), 1),
      add(TallyWord.BYTES, select("i32", earlier, 0, i32.load(i32.mul(index, SAMPLED_BYTES), SAMPLE_AT + 4))),
    ];
    const countPacked = [
      differences.set(i32.or(differences, i32.xor(hash, hashAt(i32.and(index, -INDEX_GROUP))))),
      when(i32.eq(i32.remU(index, INDEX_GROUP), INDEX_GROUP - 1), [
        add(TallyWord.PACKED, select("i32", differences, INDEX_GROUP, 0)),
        differences.set(0),
      ]),
    ];
    return [
      shift.set(i32.clz(i32.sub(i32.shl(size, 1), 1))),
      mask.set(i32.mul(i32.shrU(-1, shift), SLOT_BYTES)),
      memory.fill(TABLE_AT, 0, i32.add(mask, SLOT_BYTES)),
      memory.fill(TALLY_AT, 0, 4 * TALLY_WORDS),
      forRange(index, 0, size, 1, [
        hash.set(hashAt(index)),
        run.set(i32.add(i32.divU(index, RUN), 1)),
        findSlot,
        when(i32.ne(lastRun, run), countRun),
        countPacked,
      ]),
    ];
  });
  module.export(tally);
}

/** Sums the bit width of each run's deltas. They must be narrow, so that the low words alone give them. */
function emitDeltaBits(module: ModuleBuilder): void {
  const deltaBits = module.func("deltaBits", { ...RUNS, ...NUMBER }, "i32", ({ runs, stride, width }, local) => {
    const [run, start, at, delta, least, most, bits] = Array.from({ length: 7 }, () => local("i32"));
    return [
      forRange(run, 0, runs, 1, [
        start.set(i32.mul(i32.mul(run, stride), width)),
        when(i32.eqz(i32.remU(run, RUNS_PER_BLOCK)), least.set(2 ** 31 - 1)),
        most.set(-(2 ** 31)),
        forRange(at, start, i32.add(start, i32.mul(width, RUN - 1)), width, [
          delta.set(i32.sub(i32.load(i32.add(at, width), LEAF_AT), i32.load(at, LEAF_AT))),
          least.set(select("i32", i32.ltS(delta, least), delta, least)),
          most.set(select("i32", i32.gtS(delta, most), delta, most)),
        ]),
        increment(bits, i32.sub(32, i32.clz(i32.sub(most, least)))),
      ]),
      ret(bits),
    ];
  });
  module.export(deltaBits);
}
