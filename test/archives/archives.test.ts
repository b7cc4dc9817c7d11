import * as fs from "node:fs";
import { deflateSync, gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { compile, decodeStream, Schema, WirecolError } from "../../src/index.ts";
import { convert, readBatches } from "../../src/node/index.ts";
import { encode, events, idsIn, PROTO, readLines, rowsOf, workspace } from "../node/fixtures.ts";
import { range } from "../support/lists.ts";
import { Random } from "../support/random.ts";
import { ODD, PATHS, SOUND } from "./vectors.ts";
import { padded, TAR_END, tar, tarHeader, zip } from "./writers.ts";

const decoder = compile({ schema: Schema.fromProto(PROTO), message: "Event", fields: ["id"] });

function* inChunks(data, size) {
  for (let at = 0; at < data.length; at += size) yield data.subarray(at, at + size);
}

/** The rows, rejects and error of reading bytes, which can be sought in, or chunks, which cannot. */
async function read(source, options = {}) {
  const outcome = { rows: [], rejects: [], warnings: [] };
  const listeners = { onReject: (r) => outcome.rejects.push(r), onWarning: (w) => outcome.warnings.push(w) };
  try {
    for await (const batch of decodeStream(source, decoder, { file: "x", withSource: true, ...listeners, ...options }))
      for (const row of batch.toRows()) outcome.rows.push(row);
  } catch (error) {
    if (!(error instanceof WirecolError)) throw error;
    outcome.error = error;
  }
  return {
    ...outcome,
    ids: outcome.rows.map(({ id }) => id),
    files: [...new Set(outcome.rows.map(({ _file }) => _file))],
  };
}

const ROUNDS = Number(process.env.WIRECOL_FUZZ_RUNS ?? 16);
const SKIP = { onError: "skip" };
const WAYS = { file: (data) => data, stream: (data) => inChunks(data, 97) };
const THREE = { "a.pb": events([1]), "b.pb": events([2]), "c.pb": events([3]) };
const SOUND_IDS = [1, 2, 3].flatMap((id) => Array(40).fill(id));

async function convertFiles(files, options = {}) {
  const { at, event } = workspace(files);
  const job = { ...event, inputs: Object.keys(files).map(at), output: at("out.jsonl"), fields: ["id"], threads: 1 };
  const summary = await convert({ ...job, ...options });
  return { summary, ids: idsIn(at("out.jsonl")) };
}

describe.each(Object.entries(WAYS))("from a %s", (way, from) => {
  test.each(Object.entries(SOUND))("%s", async (_, data) => {
    for (const stored of [data, gzipSync(data)]) {
      const { ids, files, error } = await read(from(stored));
      expect({ ids, files, error }).toEqual({ ids: SOUND_IDS, files: PATHS.map((path) => `x/${path}`) });
    }
  });

  test.each(Object.entries(ODD))("a member that cannot be read is named: %s", async (kind, data) => {
    const failed = await read(from(data));
    const skipped = await read(from(data), SKIP);
    expect([failed.ids, failed.error.file, skipped.ids]).toEqual([[1], "x/m.pb", [1, 3]]);
    expect(skipped.rejects).toMatchObject([{ place: { file: "x/m.pb" } }]);
    // Only the directory, which a stream brings last, tells of a link.
    if (way === "stream" && kind === "symbolic link, zip") expect(skipped.error.message).toContain("is a link");
    else expect(failed.error.message).toContain(kind.split(",")[0]);
    expect(await read(from(data), { exclude: "m.pb" })).toMatchObject({ ids: [1, 3], rejects: [] });
  });

  test.each([tar, zip])("each member has its own compression and framing, and some are passed over", async (pack) => {
    const passed = [".git/a", "a/._b", "__MACOSX/c", "_SUCCESS", "_temporary/0", "e.proto"].map((path) => [
      path,
      "junk",
    ]);
    const own = { "./a.gz": gzipSync(events([1])), "/b": encode("Event", { id: 2, text: "whole" }), empty: "" };
    const data = pack([...passed, ...Object.entries(own), ["c", `${encode("Event", { id: 3 }).toString("base64")}\n`]]);
    expect(await read(from(data))).toMatchObject({ ids: [1, 2, 3], files: ["x/a.gz", "x/b", "x/c"] });
    expect((await read(from(pack(passed)), SKIP)).error.message).toMatch(/^x: The archive holds no data files/);
  });

  test("archives are read three deep", async () => {
    const two = tar({ a: events([1]), "in.zip": zip({ b: events([2]) }), c: events([3]) });
    const three = zip({ "in.tgz": gzipSync(two) });
    expect((await read(from(three))).files).toEqual(["x/in.tgz/a", "x/in.tgz/in.zip/b", "x/in.tgz/c"]);
    expect((await read(from(tar({ three })))).error.message).toMatch(/^x\/three\/in.tgz\/in.zip: .* inside 3 others/);
    expect(await read(from(tar({ three })), SKIP)).toMatchObject({ ids: [1, 3], rejects: { length: 1 } });
  });

  test.each([
    ["tar", tar(THREE), 3 * 1024 + 512],
    ["zip", zip(THREE), Infinity],
    ["zip with descriptors", zip(THREE, { descriptors: true }), Infinity],
  ])("a %s that is cut anywhere is an error after its rows", async (_, data, needed) => {
    let most = 0;
    for (
      let end = data.length > 1024 ? 512 : 30;
      end < Math.min(needed, data.length);
      end += data.length > 1024 ? 128 : 5
    ) {
      const { ids, error } = await read(from(data.subarray(0, end)), SKIP);
      expect([ids, error?.message]).toEqual([[1, 2, 3].slice(0, ids.length), expect.stringContaining("is cut off")]);
      most = ids.length;
    }
    expect(most).toBe(3);
  });

  test.each([0, 8])("a zip member that fails its CRC gives no row (method %i)", async (method) => {
    const data = zip(THREE, { method });
    const crcAt = data.indexOf("b.pb") - 16;
    const crc = Buffer.from(data.subarray(crcAt, crcAt + 4));
    for (const at of [crcAt, data.lastIndexOf(crc)]) data[at] ^= 1;
    expect((await read(from(data))).error.message).toBe("x/b.pb: The member does not match its CRC-32.");
    expect(await read(from(data), SKIP)).toMatchObject({ ids: [1, 3], rejects: [{ place: { file: "x/b.pb" } }] });
  });

  test("no damage to a zip, nor to the headers of a tar, changes the rows unnoticed", async () => {
    const random = new Random(7);
    for (const [name, sound] of Object.entries(SOUND)) {
      const isContent = (at) => /tar/.test(name) && sound[at & ~511] === 2;
      for (let round = 0; round < ROUNDS; round++) {
        const data = Buffer.from(sound);
        for (let hits = 1 + random.below(3); hits > 0; hits--) {
          const at = random.below(data.length);
          if (!isContent(at)) data[at] = [0, 255, random.below(256)][random.below(3)];
        }
        const { ids, rejects, error } = await read(from(data), round % 2 ? SKIP : {});
        if (!error && rejects.length === 0) expect(ids, `${name}, round ${round}`).toEqual(SOUND_IDS);
      }
    }
  });
});

test("sizes come from pax headers and from GNU's binary form", async () => {
  const data = events([1]);
  const pax = `10 size=${data.length}\n`;
  const binary = Buffer.from([0x80, ...Array(10).fill(0), data.length]);
  const parts = [
    tarHeader("p", 10, "x"),
    padded(pax),
    tarHeader("a", 0),
    padded(data),
    tarHeader("b", binary),
    padded(data),
  ];
  expect((await read(Buffer.concat([...parts, TAR_END]))).files).toEqual(["x/a", "x/b"]);
});

test("joined tars are read as one, and a header of zeros is damage", async () => {
  expect((await read(Buffer.concat([tar(THREE), tar({ d: events([4]) })]))).ids).toEqual([1, 2, 3, 4]);
  const { ids, error } = await read(tar(THREE).fill(0, 1024, 1536));
  expect([ids, error.offset]).toEqual([[1], 1024]);
});

test("a name that comes twice is read twice, with a warning", async () => {
  const { ids, warnings } = await read(tar([1, 2, 3].map((id) => ["a", events([id])])));
  expect([ids, warnings]).toEqual([[1, 2, 3], [expect.stringContaining("x/a: Several members")]]);
});

test("a zip file is read by its directory, which a stream must agree with", async () => {
  const stale = zip(THREE, { listed: ([a, , c]) => [c, a] });
  expect(await read(stale)).toMatchObject({ ids: [3, 1], rejects: [] });
  expect((await read([stale])).error.message).toContain("does not list the members");
  const repeated = zip({ a: events(range(0, 50)) }, { listed: ([a]) => [a, a, a] });
  expect((await read(repeated)).error.message).toContain("overlaps");
  expect((await read(Buffer.concat([zip(THREE), zip(THREE)]))).error.message).toContain("other bytes follow its end");
});

test("a named compression is the archive's if it has one, and else its members'", async () => {
  expect((await read(gzipSync(tar(THREE)), { compression: "gzip" })).ids).toEqual([1, 2, 3]);
  expect((await read(tar({ a: deflateSync(events([1])) }), { compression: "zlib" })).ids).toEqual([1]);
});

test("a live stream that brings less than a header at first is still an archive", async () => {
  async function* slowly(data) {
    yield data.subarray(0, 100);
    await new Promise((resolve) => setTimeout(resolve, 100));
    yield data.subarray(100);
  }
  expect((await read(slowly(tar(THREE)))).ids).toEqual([1, 2, 3]);
});

test.each([
  ["*.txt", ["a/1.pb", "a/b/2.pb", "b/3.pb"]],
  [["b", "*.txt"], ["a/1.pb"]],
  [
    ["a/b/", "./4.txt"],
    ["a/1.pb", "b/3.pb"],
  ],
  ["{1,2}.pb", ["4.txt", "b/3.pb"]],
  ["in", ["4.txt", "a/1.pb", "a/b/2.pb", "b/3.pb"]],
])("exclude %j leaves the same of a folder, a glob and an archive", async (exclude, left) => {
  const paths = ["4.txt", "a/1.pb", "a/b/2.pb", "b/3.pb"];
  const files = (prefix) => Object.fromEntries(paths.map((path) => [prefix + path, events([1])]));
  const { at, event } = workspace({ ...files("in/"), "in.tar": tar(files("")) });
  for (const [input, root] of [
    ["in", "in"],
    ["in/*", "in"],
    ["in.tar", "in.tar"],
  ]) {
    const filesOf = async (globs) =>
      (await rowsOf(readBatches(at(input), { ...event, withSource: true, exclude: globs }))).map(({ _file }) =>
        _file.replaceAll("\\", "/"),
      );
    const names = left.map((path) => at(`${root}/${path}`).replaceAll("\\", "/"));
    expect(await filesOf(exclude)).toEqual(names);
    if (left.length > 1) expect(await filesOf([exclude, names[0]].flat())).toEqual(names.slice(1));
  }
});

test("the summary accounts for every byte of an archive", async () => {
  for (const data of [tar({ ...THREE, ".a": "hidden" }), zip({ ...THREE, ".a": "hidden" }, { method: 0 })]) {
    const { summary } = await convertFiles({ data });
    expect(summary).toMatchObject({ inputBytes: data.length, decodedBytes: 18, framingBytes: data.length - 18 });
  }
});

test("among several inputs, the rest of a broken archive is one reject", async () => {
  const cut = tar(THREE).subarray(0, 2048);
  const files = { cut, damaged: gzipSync(tar(THREE).fill(1, 1030, 1040)), none: zip({}), last: events([9]) };
  const { summary, ids } = await convertFiles(files, SKIP);
  expect([ids, summary.rejected, summary.inputBytes]).toEqual([[1, 2, 1, 9], 3, 2048 + 4096 + 22 + 7]);
});

describe("a member too large to hold", () => {
  const IDS = range(1, 301);
  const big = events(IDS, 2 ** 16);
  const files = { a: events([0]), big, z: events([301]) };

  test.each([tar, zip, (all) => gzipSync(zip(all, { descriptors: true }), { level: 1 })])(
    "is streamed",
    async (pack) => {
      expect((await convertFiles({ data: pack(files) })).ids).toEqual([0, ...IDS, 301]);
    },
  );

  test("gives its rows up to where the archive is cut", async () => {
    const cut = tar(files).subarray(0, 1536 + big.length - 100);
    const { ids, error } = await read(cut);
    expect([ids.length, error.message]).toEqual([300, expect.stringContaining("cut off in big")]);
    expect((await convertFiles({ cut, last: events([9]) }, SKIP)).ids).toEqual([0, ...IDS.slice(0, -1), 9]);
  });

  test("fails the job if its CRC does, since its rows are gone", async () => {
    const data = zip(files, { method: 0 });
    data[2 ** 20 + 500] ^= 1;
    expect((await read(data, SKIP)).error.message).toBe("x/big: The member does not match its CRC-32.");
  });

  test("is resumed in the middle", () => checkResuming({ data: tar(files) }, [0, ...IDS, 301], 6));
});

/** Goes on from after each part in turn. */
async function checkResuming(files, ids, partSize) {
  const { at, event } = workspace(files);
  const inputs = Object.keys(files).map(at);
  const job = { ...event, inputs, output: at("set/"), to: "jsonl", fields: ["id"], partSize, threads: 1, ...SKIP };
  const { outputs, inputBytes, rejected } = await convert(job);
  expect([outputs.length > 2, idsIn(outputs)]).toEqual([true, ids]);
  for (const kept of range(1, outputs.length)) {
    for (const part of outputs.slice(kept)) fs.rmSync(part, { force: true });
    const again = await convert(job);
    expect([idsIn(again.outputs), again.inputBytes, again.rejected]).toEqual([ids, inputBytes, rejected]);
  }
  return readLines(at("set/_wirecol/0.log"));
}

test("resumed datasets and shards have each record once", async () => {
  const members = (from) =>
    Object.fromEntries(range(0, 4).map((n) => [`m${n}`, events(range(from + 9 * n, from + 9 * n + 9), 2 ** 16)]));
  const nested = tar({ ".a": "", "in.zip": zip(members(72)), bad: "\x07junk", ...members(108) });
  const files = { a: gzipSync(tar(members(0))), b: zip(members(36)), nested };
  const log = await checkResuming(files, range(0, 144), 1);
  expect(log.some(({ next }) => next?.member?.length === 2)).toBe(true);
  const shards = [];
  for (const index of range(0, 3)) shards.push(...(await convertFiles(files, { shard: `${index}/3`, ...SKIP })).ids);
  expect(shards).toEqual(range(0, 144));
});

test("rows by elements, pruning and columns of tables work on members", async () => {
  const log = (id) => encode("Log", { events: [{ id }, { id }], source: `s${id}` });
  const { at, event } = workspace({
    logs: gzipSync(tar({ a: log(1), b: log(2) })),
    tables: zip({ "a.csv": "n,blob\n7,CAE=\n", "b.csv": "n,blob\n8,CAI=\n" }),
  });
  const options = { ...event, message: "Log", rows: "events", fields: ["id", "/source"], prune: true };
  expect((await rowsOf(readBatches(at("logs"), options))).map(Object.values).join(" ")).toBe("1,s1 1,s1 2,s2 2,s2");
  const carried = await rowsOf(readBatches(at("tables"), { ...event, column: "blob", fields: ["@n", "id"] }));
  expect(carried.map(Object.values).join(" ")).toBe("7,1 8,2");
});

test("a line feed in a member's name cannot start a line of a message", async () => {
  const { files } = await read(tar({ "a\nerror: b.pb": events([1]) }));
  expect(files).toEqual(["x/a\\x0aerror: b.pb"]);
});
