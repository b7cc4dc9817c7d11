import { expect, test } from "vitest";
import { compile } from "../../src/decoder/compile.ts";
import { splitOf } from "../../src/decoder/run.ts";
import { decodeStream } from "../../src/pipeline/decode-stream.ts";
import { collect, times } from "../support/lists.ts";
import { seeds } from "../support/random.ts";
import { pack } from "../support/wire.ts";
import { rowsOf } from "./support/cells.ts";
import { PathMaker } from "./support/random-paths.ts";
import { type Message, parse } from "./support/reference.ts";
import { type Case, checkBatch, sample } from "./support/sample.ts";

/** Endings that make a record bad whatever is selected, after all its fields have been written to the columns. */
const BAD_ENDINGS = [[0x08], [0x00, 0x00], [0x0f], [0x0c], [0x0a, 0x05, 0x00]];

test.each(seeds(20))("random paths and rows in schema %i equal a plain evaluation", (seed) => {
  const { random, schema, type, payload, record } = sample(seed);
  const records = times(30, record).map((bytes) => ({ bytes, message: parse(type, bytes)?.message as Message }));
  const maker = new PathMaker(random, payload);

  for (let round = 0; round < 4; round++) {
    const { fields, rows, evaluate } = maker.selection(type);
    const cases = records.flatMap(({ bytes, message }): Case[] => {
      const bad = { bytes: Buffer.concat([bytes, Uint8Array.from(random.pick(BAD_ENDINGS))]), rows: null };
      return [...(random.chance(0.15) ? [bad] : []), { bytes, rows: evaluate(message) }];
    });
    random.shuffle(cases);
    const input = cases.map(({ bytes }) => bytes);
    try {
      const decoder = compile({ schema, message: "t.M0", fields, rows, onError: "skip" });
      checkBatch(decoder.decode(input), cases);

      const maxBytes = random.pick([1, 3000, 20_000]);
      const parts = random.chance(0.5) ? input : pack(input);
      for (let start = 0; start < cases.length; ) {
        const { batch, next, recordOfRows } = decoder.decodePart(parts, { start, maxBytes });
        expect(next).toBeGreaterThan(start);
        const own = cases.slice(start, next);
        checkBatch(batch, own, start);
        expect([...recordOfRows()]).toEqual(own.flatMap(({ rows }, index) => rows?.map(() => start + index) ?? []));
        start = next;
      }
    } catch (cause) {
      throw new Error(`${(cause as Error).message}\n${JSON.stringify({ rows, fields })}`, { cause });
    }
  }
});

const timeout = 10_000 * seeds(40).length;

test("one message gives the same rows when it is streamed an element at a time", { timeout }, async () => {
  let streamed = 0;
  for (const seed of seeds(40)) {
    const { random, schema, type, payload, record } = sample(seed);
    const bytes = Buffer.concat(times(8, record));
    const message = parse(type, bytes)?.message as Message;
    const maker = new PathMaker(random, payload);
    for (const { fields, rows, evaluate } of times(4, () => maker.selection(type))) {
      const decoder = compile({ schema, message: "t.M0", fields, rows });
      if (!splitOf(decoder)) continue;
      const batches = await collect(
        decodeStream(bytes, decoder, { framing: "message", batchRows: 2, allowUnknown: true }),
      );
      expect(batches.flatMap(rowsOf), JSON.stringify({ seed, rows, fields })).toStrictEqual(evaluate(message));
      streamed++;
    }
  }
  expect(streamed).toBeGreaterThan(4);
});
