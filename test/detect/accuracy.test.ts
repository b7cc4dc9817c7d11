// Measures the detector on small files, where it has least to go by. src/detect/thresholds.ts cites the result.
// WIRECOL_SEEDS=20000 measures more exactly, and WIRECOL_REPORT=1 prints the figures.
import { expect, test } from "vitest";
import { openBytes } from "../../src/detect/compression.ts";
import { detect } from "../../src/detect/detect.ts";
import { Fit } from "../../src/detect/fit.ts";
import { modelOf } from "../../src/schema/model.ts";
import { layOut, RARE_FRAMINGS, RECORD_FRAMINGS } from "../support/frames.ts";
import { times } from "../support/lists.ts";
import { Random, seeds } from "../support/random.ts";
import { SHAPES, shapes } from "../support/shapes.ts";
import { join } from "../support/wire.ts";

/** A file of one to eight records, and the same cut inside a frame. */
function fileOf(seed, framings) {
  const random = new Random(seed);
  const name = random.pick(Object.keys(SHAPES));
  const framing = random.pick(framings);
  const count = framing === "message" ? 1 : 1 + random.below(8);
  // A file that starts with an empty record has a framing only by convention, so the first one has a field.
  const records = times(count, () => SHAPES[name](random));
  while (records[0].length === 0) records[0] = SHAPES[name](random);
  const {
    head = "",
    frames,
    bytes: intact,
  } = framing === "message" ? { frames: records, bytes: records[0] } : layOut(framing, records);
  const cut = join(head, frames).subarray(0, -1 - random.below(Math.max(frames.at(-1).length - 1, 1)));
  return { type: modelOf(shapes, shapes.message(name)), framing, intact, cut };
}

/** `misread` is a wrong framing that then meets a fault, and so stops the job. Only `silent` would give wrong rows. */
async function outcomeOf(data, framing, type) {
  const found = await openBytes(data)
    .then((bytes) => detect(bytes, { type }))
    .catch((error) => (error.kind === "data" ? {} : Promise.reject(error)));
  if (!found.reading) return "refused";
  // What is left of a first header may be a sound file of empty records.
  if (data.every((byte) => byte === 0)) return "right";
  // With no type, nothing tells the occurrences of a field from the one message that they are.
  const expected = !type && framing.startsWith("field:") ? "message" : framing;
  if (found.reading.framing === expected && !found.reading.confluent) return "right";
  return new Fit(found.sample, found.reading, { type }).bad > 0 ? "misread" : "silent";
}

const FRAMINGS = { common: [...RECORD_FRAMINGS, "message"], rare: RARE_FRAMINGS };

test.each([
  ["intact", "rare", "with", { right: 0.97, silent: 0.001 }],
  ["intact", "rare", "without", { right: 0.97, silent: 0.003 }],
  ["cut", "rare", "with", { right: 0.85, silent: 0.003 }],
  ["cut", "rare", "without", { right: 0.88, silent: 0.006 }],
  ["intact", "common", "with", { right: 1, silent: 0 }],
  ["intact", "common", "without", { right: 0.997, silent: 0.003 }],
  ["cut", "common", "with", { right: 0.92, silent: 0.003 }],
  ["cut", "common", "without", { right: 0.86, silent: 0.006 }],
])("%s files of %s framings, %s a type: %j", { timeout: 600_000 }, async (state, kind, typed, bounds) => {
  const counts = { right: 0, refused: 0, misread: 0, silent: 0 };
  const all = seeds(1500);
  for (const seed of all) {
    const file = fileOf(seed, FRAMINGS[kind]);
    const outcome = await outcomeOf(file[state], file.framing, typed === "with" ? file.type : null);
    counts[outcome]++;
  }
  if (process.env.WIRECOL_REPORT) console.log(state, kind, typed, "a type:", counts);
  expect(counts.right / all.length).toBeGreaterThanOrEqual(bounds.right);
  expect(counts.silent / all.length).toBeLessThanOrEqual(bounds.silent);
});
