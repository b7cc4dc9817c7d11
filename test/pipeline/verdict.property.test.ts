// Files of every framing, damaged as disks and networks do. WIRECOL_SEEDS=5000 tries more.
import { readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { afterAll, expect, test, vi } from "vitest";
import { run as inspect } from "../../src/cli/inspect-run.ts";
import { run as stats } from "../../src/cli/stats-run.ts";
import { convert } from "../../src/node/index.ts";
import { parseLines } from "../node/fixtures.ts";
import { folderOf } from "../support/folders.ts";
import { layOut, RARE_FRAMINGS, RECORD_FRAMINGS } from "../support/frames.ts";
import { times } from "../support/lists.ts";
import { Random, seeds } from "../support/random.ts";
import { noise, SHAPES, SHAPES_PROTO } from "../support/shapes.ts";
import { join, len } from "../support/wire.ts";

const LISTS = Object.keys(SHAPES).map((name) => `message ${name}List { repeated ${name} all = 1; }`);
const folder = folderOf({ "shapes.proto": SHAPES_PROTO + LISTS.join("\n") }, afterAll);
const [input, output, rejectsFile] = ["data", "rows.jsonl", "rejects.jsonl"].map((name) => `${folder}/${name}`);

const zeros = (length) => new Uint8Array(length);

/** Each gives the damaged file, and the stretch of it that is not as it was written. */
const DAMAGE = {
  none: (bytes) => [bytes, 0, 0],
  cut: (bytes, random) => ((at) => [bytes.subarray(0, at), at, at])(1 + random.below(bytes.length)),
  padded(bytes, random) {
    const size = random.pick([512, 4096]);
    const padded = join(bytes, zeros(((size - ((bytes.length + 16) % size)) % size) + 16));
    return [padded, bytes.length, padded.length];
  },
  holed: (bytes, random) =>
    overwrite(bytes, 512 * random.below(bytes.length / 512), zeros(random.pick([512, 1024, 4096]))),
  doubled(bytes, random) {
    const at = random.below(bytes.length);
    const again = bytes.subarray(at, at + 1 + random.below(600));
    return [join(bytes.subarray(0, at), again, bytes.subarray(at)), at, at + 2 * again.length];
  },
  junk: (bytes, random) => overwrite(bytes, random.below(bytes.length), noise(random, 1 + random.below(600))),
  replaced: (_, random) => ((junk) => [junk, 0, junk.length])(noise(random, 16 + random.below(3000))),
};

function overwrite(bytes, at, patch) {
  const copy = Uint8Array.from(bytes);
  copy.set(patch.subarray(0, bytes.length - at), at);
  return [copy, at, Math.min(at + patch.length, bytes.length)];
}

function caseOf(seed) {
  const random = new Random(seed);
  const shape = random.pick(Object.keys(SHAPES));
  const framing = random.pick([...RECORD_FRAMINGS, ...RARE_FRAMINGS, "message", "elements"]);
  const damage = random.pick(Object.keys(DAMAGE));
  const isOneMessage = framing === "message" || framing === "elements";
  const records = times(random.pick([3, 30, 300]), () => SHAPES[shape](random));
  // As a line, an empty record would be blank, and so no record.
  const written = records.filter(({ length }, index) => length > 0 || (index > 0 && !/^(base64|hex)$/.test(framing)));
  const fields = written.map((record) => len(1, record));
  const {
    head,
    frames,
    bytes: intact,
  } = isOneMessage ? { head: "", frames: fields, bytes: join(fields) } : layOut(framing, written);
  const [bytes, from, to] = DAMAGE[damage](intact, random);
  const options = {
    schema: [`${folder}/shapes.proto`],
    message: isOneMessage ? `${shape}List` : shape,
    framing: random.chance(0.5) ? "auto" : isOneMessage ? "message" : framing,
  };
  const rows = framing === "elements" ? "all" : undefined;
  const stored = random.chance(0.2) ? gzipSync(bytes) : bytes;
  return {
    name: `${shape} ${framing} ${damage} ${options.framing}`,
    framing,
    damage,
    head,
    frames,
    bytes,
    stored,
    from,
    to,
    options,
    rows,
  };
}

/** What a call ends with: its result, or the error that would give exit status 1. */
const ending = (promise) =>
  promise.catch((error) => (error.kind === "data" || error.kind === "limit" ? error : Promise.reject(error)));

async function quietly(command, flags) {
  const spies = [process.stdout, process.stderr].map((stream) =>
    vi.spyOn(stream, "write").mockImplementation((_, done) => done?.() ?? true),
  );
  return ending(command([input], flags)).finally(() => spies.map((spy) => spy.mockRestore()));
}

test.each(seeds(200))("damaged file %i", async (seed) => {
  const { name, framing, damage, head, frames, bytes, stored, from, to, options, rows } = caseOf(seed);
  writeFileSync(input, stored);
  const job = { ...options, rows, inputs: input, output, withSource: true };

  const strict = await ending(convert(job));
  const verdicts = [strict, await quietly(stats, options), await quietly(inspect, options)];
  const isBad = strict instanceof Error;
  expect(
    verdicts.map((verdict) => verdict instanceof Error),
    `${name}: ${verdicts}`,
  ).toEqual([isBad, isBad, isBad]);
  if (damage === "none") expect(strict.rows, `${name}: ${strict}`).toBe(framing === "message" ? 1 : frames.length);
  // A LevelDB log may be allocated in advance.
  if (damage === "padded" || damage === "replaced")
    expect(isBad, name).toBe(damage !== "padded" || framing !== "leveldb");

  // Fewer zeros than a sector, in a file of any other size, are empty records by definition.
  if (!isBad && bytes.subarray(damage === "holed" ? from : 0).every((byte) => byte === 0)) return;

  const summary = await ending(convert({ ...job, rejects: rejectsFile }));
  if (summary instanceof Error) return expect(isBad, name).toBe(true);
  const [table, rejects] = [output, rejectsFile].map((file) => parseLines(readFileSync(file)));
  expect(rejects.length > 0, name).toBe(isBad);
  expect(summary).toMatchObject({ inputBytes: bytes.length, rows: table.length, rejected: rejects.length });
  expect(summary.records, name).toBe(table.length + rejects.length);
  expect(summary.decodedBytes + summary.rejectedBytes + summary.framingBytes + summary.otherFieldBytes).toBe(
    bytes.length,
  );
  if (framing === "message") return;

  // Where each frame that the damage did not touch now starts.
  const shift = damage === "doubled" ? (to - from) / 2 : 0;
  const starts = new Set();
  const untouched = [];
  let at = head.length;
  for (const { length } of frames) {
    starts.add(at).add(at + shift);
    if (damage === "none" || at + length <= from) untouched.push(at);
    else if (at + shift >= to && damage !== "cut" && damage !== "replaced") untouched.push(at + shift);
    at += length;
  }
  const offsets = new Set(table.map(({ _offset }) => Number(_offset)));
  const isReported = (start) => rejects.some((reject) => reject.start <= start && start < reject.start + reject.length);
  // With no checksum, damage can leave a sound record that was never written, or that has swallowed its neighbours.
  const edge = 2 * Math.max(...frames.map(({ length }) => length));
  const isAway = (offset) => framing === "tfrecord" || framing === "leveldb" || offset < from || offset > to + edge;
  const vanished = untouched.filter((start) => !offsets.has(start) && !isReported(start));
  const invented = [...offsets].filter((offset) => !starts.has(offset));
  expect({ vanished: vanished.filter(isAway), invented: invented.filter(isAway) }, name).toEqual({
    vanished: [],
    invented: [],
  });
  expect(invented.length + vanished.length, name).toBeLessThanOrEqual(2);
});
