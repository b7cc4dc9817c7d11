/** Damaged records. WIRECOL_FUZZ_RUNS sets how many; checks/fuzz does the same at length, with upb as the judge. */
import { expect, test } from "vitest";
import { compile } from "../../src/decoder/compile.ts";
import { times } from "../support/lists.ts";
import { pack } from "../support/wire.ts";
import { rowsOf } from "./support/cells.ts";
import { mutants } from "./support/random-message.ts";
import { PathMaker } from "./support/random-paths.ts";
import { checkBatch, sample, wholeCase } from "./support/sample.ts";

const PER_SCHEMA = 300;
const FIRST_SEED = 1000;
const runs = Number(process.env.WIRECOL_FUZZ_RUNS ?? 2400);

test.each(times(Math.ceil(runs / PER_SCHEMA), (index) => FIRST_SEED + index))("mutants of schema %i", (seed) => {
  const { random, schema, type, payload, record } = sample(seed);
  const records = mutants(random, times(40, record), PER_SCHEMA);
  const cases = records.map((bytes) => wholeCase(type, bytes));
  checkBatch(compile({ schema, message: "t.M0", onError: "skip" }).decode(pack(records)), cases);

  // A selection skips some of the damage unread, so the judge is the same decoder on each record alone.
  const { fields, rows } = new PathMaker(random, payload).selection(type);
  const decoder = compile({ schema, message: "t.M0", fields, rows, onError: "skip" });
  const some = records.slice(0, PER_SCHEMA / 3);
  const alone = some.map((bytes) => {
    const batch = decoder.decode([bytes]);
    return { bytes, rows: batch.errors.length > 0 ? null : rowsOf(batch) };
  });
  checkBatch(decoder.decode(pack(some)), alone);
  expect(alone.some(({ rows }) => rows === null)).toBe(true);
});
