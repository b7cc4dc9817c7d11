import assert from "node:assert/strict";
import { inspect, isDeepStrictEqual } from "node:util";
import type { Batch } from "../../../src/columns/batch.ts";
import { Schema } from "../../../src/schema/schema.ts";
import { Random } from "../../support/random.ts";
import { rowsOf } from "./cells.ts";
import { expectedFields } from "./expected.ts";
import { type MessageType, modelOf } from "./model.ts";
import { MessageWriter } from "./random-message.ts";
import { randomSchema } from "./random-schema.ts";
import { parse } from "./reference.ts";

/** A random schema, and a source of its records. */
export function sample(seed: number, upbOnly = true) {
  const random = new Random(seed);
  const text = randomSchema(random);
  const schema = Schema.fromProto(text);
  const [type, payload] = modelOf(schema, "t.M0", "t.Payload");
  const writers = [0, 0.1, 0.5].map((odd) => new MessageWriter(random, payload, { odd, upbOnly }));
  return { random, text, schema, type, payload, record: () => random.pick(writers).record(type) };
}

/** A record and what it should give: its rows, or `null` if it is bad. */
export interface Case {
  readonly bytes: Uint8Array;
  readonly rows: Record<string, unknown>[] | null;
  readonly unknownBytes?: readonly [number, number];
}

/** The case of a record of which all fields are selected. */
export function wholeCase(type: MessageType, bytes: Uint8Array): Case {
  const parsed = parse(type, bytes);
  return {
    bytes,
    rows: parsed && [expectedFields(parsed.message, [type])],
    unknownBytes: parsed?.unknownBytes ?? [0, 0],
  };
}

/** Checks a batch against the cases that it was decoded from, of which the first is record `start`. */
export function checkBatch(batch: Batch, cases: readonly Case[], start = 0): void {
  const rejected = new Map(batch.errors.map((error) => [error.record - start, error]));
  const actual = rowsOf(batch);
  let next = 0;
  for (const [index, { bytes, rows }] of cases.entries()) {
    const error = rejected.get(index);
    const found = error ? null : actual.slice(next, next + (rows?.length ?? 1));
    next += found?.length ?? 0;
    if (error) assert(error.offset >= 0 && error.offset < bytes.length, `the offset of ${JSON.stringify(error)}`);
    if (isDeepStrictEqual(found, rows)) continue;
    const place = `record ${start + index} (${Buffer.from(bytes.subarray(0, 400)).toString("hex")})`;
    assert.fail(`${place}: ${error?.message ?? difference(found, rows, "rows")}`);
  }
  assert.equal(actual.length, next, "the number of rows");
  assert.equal(batch.errors.length, cases.filter(({ rows }) => !rows).length, "the number of errors");
  if (cases.every(({ unknownBytes }) => unknownBytes !== undefined)) {
    const [least, most] = [0, 1].map((end) => cases.reduce((sum, each) => sum + (each.unknownBytes?.[end] ?? 0), 0));
    const { unknownBytes } = batch;
    assert(least <= unknownBytes && unknownBytes <= most, `unknownBytes is ${unknownBytes}, not ${least} to ${most}`);
  }
}

/** Names the first place where two values differ, since whole rows are too large to read. */
function difference(found: unknown, wanted: unknown, path: string): string {
  if (found && wanted && typeof found === "object" && typeof wanted === "object") {
    const [a, b] = [found, wanted] as Record<string, unknown>[];
    const key = Object.keys({ ...a, ...b }).find((key) => !isDeepStrictEqual(a[key], b[key]));
    if (key !== undefined) return difference(a[key], b[key], `${path}/${key}`);
  }
  return `${path} is ${inspect(found)}, not ${inspect(wanted)}`;
}
