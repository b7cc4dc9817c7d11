import { test } from "vitest";
import { compile } from "../../src/decoder/compile.ts";
import { times } from "../support/lists.ts";
import { seeds } from "../support/random.ts";
import { pack } from "../support/wire.ts";
import { mutate } from "./support/random-message.ts";
import { type Case, checkBatch, sample, wholeCase } from "./support/sample.ts";

const CHUNK_BYTES = 128 * 1024;

test.each(seeds(20))("all fields of random schema %i equal the reference decoder's", (seed) => {
  const { random, schema, type, record } = sample(seed);
  const decoder = compile({ schema, message: "t.M0", onError: "skip" });
  const good = times(30, () => wholeCase(type, record()));
  const damaged = times(15, () => wholeCase(type, mutate(random, random.pick(good).bytes, random.pick(good).bytes)));
  const some = (count: number) => times(count, () => random.pick(random.chance(0.8) ? good : damaged));

  const batches = [good, some(1), [], some(70), some(9)];
  if (seed % 6 === 0) {
    const long: Case[] = [];
    for (let bytes = 0; bytes < 2.5 * CHUNK_BYTES && long.length < 5000; bytes += long[long.length - 1].bytes.length) {
      long.push(...some(1));
    }
    // Joined records merge, which gives one record that is larger than a chunk.
    const joined = Buffer.concat(long.slice(0, long.length / 2).flatMap(({ bytes, rows }) => (rows ? [bytes] : [])));
    batches.splice(2, 0, long, [...some(3), wholeCase(type, joined), ...some(3)]);
  }
  // All are decoded before any is read: a batch must not change when the next is made.
  const decoded = batches.map((cases) => {
    const records = cases.map(({ bytes }) => bytes);
    return decoder.decode(random.chance(0.5) ? records : pack(records));
  });
  for (const [index, batch] of decoded.entries()) checkBatch(batch, batches[index]);
});
