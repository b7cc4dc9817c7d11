import { cpSync } from "node:fs";
import type { ServerResponse } from "node:http";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import * as esbuild from "esbuild";
import type { Browser, Page } from "playwright-core";
import protobuf from "protobufjs";
import * as vite from "vite";
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { Schema } from "wirecol";
import { OF_RECORDS } from "../../test/compression/vectors.ts";
import { ipcRows, launch, parquetRows, serve, visit } from "./harness.ts";

// Written by the zstd command: the bytes 02 08 (i % 7) for each i below 50,000.
const ZSTD = Buffer.from("KLUv/QRotAAAUgEDhxFBERC1tLOyNxY2AQDR/zGfTEUAAAABAO0J7hMIm4/P8A==", "base64");
const CODECS = ["bzip2", "xz", "lz4", "snappy"] as const;
const PAGE = join(import.meta.dirname, "page");

const proto = `syntax = "proto3"; message Event { int64 id = 1; string name = 2; repeated float scores = 3; }`;
const range = <T>(length: number, make: (index: number) => T) => Array.from({ length }, (_, index) => make(index));
const events = range(20_000, (i) => ({
  id: 2n ** 60n + BigInt(i),
  name: `é${i}`,
  scores: range(i % 3, (j) => j + 0.5),
}));
const json = (rows: unknown) => JSON.stringify(rows, (_, value) => (typeof value === "bigint" ? `${value}n` : value));

/** protobuf.js writes the records. */
function encode(text: string, objects: object[], method: "encode" | "encodeDelimited" = "encode"): Uint8Array[] {
  const type = protobuf.parse(text).root.lookupType("Event");
  const plain = JSON.parse(JSON.stringify(objects, (_, value) => (typeof value === "bigint" ? String(value) : value)));
  return plain.map((object: object) => new Uint8Array(type[method](type.fromObject(object)).finish()));
}

const few = events.slice(0, 3);
const records = encode(proto, few);
const delimited = Buffer.concat(encode(proto, events, "encodeDelimited"));
const halves = [delimited.subarray(0, 200_000), delimited.subarray(200_000)];

let held: ServerResponse;
const routes: Parameters<typeof serve>[0] = {
  "/favicon.ico": (response) => response.end(),
  "/plain": (response) => response.end(delimited),
  "/gzip": (response) => response.end(Buffer.concat(halves.map((half) => gzipSync(half)))),
  "/zstd": (response) => response.end(ZSTD),
  ...Object.fromEntries(CODECS.map((name) => [`/${name}`, (response) => response.end(OF_RECORDS[name])])),
  "/text": (response) => response.end('id: 7 name: "seven" scores: [1, 2]'),
  "/first-half": (response) => {
    held = response;
    held.write(halves[0]);
  },
  "/release": (response) => {
    held.end(halves[1]);
    response.end();
  },
};

/** Each bundles the page as docs/browsers.md says, and gives the address of the Parquet writer if that is needed. */
const bundlers: Record<string, (folder: string) => Promise<string | undefined>> = {
  async vite(outDir) {
    // Under any other setting, Vite replaces Node's modules without a word.
    vi.stubEnv("NODE_ENV", "production");
    const warnings: string[] = [];
    const customLogger = { ...vite.createLogger("silent"), warn: (text: string) => void warnings.push(text) };
    await vite.build({
      root: PAGE,
      configFile: false,
      logLevel: "warn",
      customLogger,
      build: { outDir, emptyOutDir: true },
    });
    expect(warnings.filter((text) => text.includes("externalized"))).toEqual([]);
    return undefined;
  },
  async esbuild(outdir) {
    const entryPoints = ["main.js", "worker.js"].map((name) => join(PAGE, name));
    const options = { bundle: true, format: "esm", splitting: true, minify: true } as const;
    expect((await esbuild.build({ ...options, entryPoints, outdir })).warnings).toEqual([]);
    cpSync(join(PAGE, "index.html"), join(outdir, "index.html"));
    cpSync("node_modules/parquet-wasm/esm/parquet_wasm_bg.wasm", join(outdir, "writer.wasm"));
    return "/writer.wasm";
  },
};

let browser: Browser;
beforeAll(async () => {
  browser = await launch();
});
afterAll(() => browser?.close());

describe.each(Object.keys(bundlers))("bundled by %s", (bundler) => {
  let site: Awaited<ReturnType<typeof serve>>;
  let wasm: string | undefined;
  let page: Page;
  let problems: string[];
  beforeAll(async () => {
    site = await serve(routes);
    wasm = await bundlers[bundler](site.folder);
    ({ page, problems } = await visit(browser, site.url));
  });
  afterAll(async () => {
    await page?.close();
    site.close();
  });
  afterEach(() => expect(problems.splice(0)).toEqual([]));

  describe.each(["main", "worker"])("on the %s thread", (thread) => {
    const run = (name: string, argument?: unknown) =>
      page.evaluate((args) => globalThis.run(...args), [thread, name, argument]);

    test("the policy forbids eval", async () => {
      expect(await run("evaluate")).toBe("EvalError");
    });

    test("the cursor reads fields", async () => {
      expect(await run("cursor", Uint8Array.of(0x08, 1, 0x12, 1, 0x61))).toEqual([
        [1, 0],
        [2, 2],
      ]);
    });

    test("records become a batch, by .proto text or a gzipped descriptor set", async () => {
      const set = new Uint8Array(gzipSync(Schema.fromProto(proto).toDescriptorSet()));
      expect(await run("decode", { proto, records })).toEqual(few);
      expect(await run("fromDescriptorSet", { set, records })).toEqual(few);
    });

    test("a bad record is an error with its place", async () => {
      const fault = await run("fault", { proto, records: [records[0], Uint8Array.of(0x08, 1, 0x12, 1, 0xff)] });
      expect(fault).toEqual({ isOurs: true, kind: "data", record: 1, offset: 2, path: "name" });
    });

    test.each([
      ["/plain", events],
      ["/gzip", events],
      ["/zstd", range(50_000, (i) => ({ id: BigInt(i % 7), name: "", scores: [] }))],
      ...CODECS.map((name) => [`/${name}`, range(30, (i) => ({ id: BigInt(1 + (i % 3)), name: "", scores: [] }))]),
      ["/text", [{ id: 7n, name: "seven", scores: [1, 2] }]],
    ])("%s streams from fetch", async (url, rows) => {
      expect(await run("stream", { proto, url })).toBe(json(rows));
    });

    test("a batch comes before the response has ended", async () => {
      const options = { framing: "delimited" };
      expect(await run("stream", { proto, url: "/first-half", options, afterFirst: "/release" })).toBe(json(events));
    });

    test("a plan of 5,000 columns is compiled as the data needs it", async () => {
      const fields = range(50, (i) => `${i % 2 ? "string" : "int32"} f${i} = ${i + 1};`).join(" ");
      // Types of one wire form share their code, so each has a field number of its own.
      const parts = range(100, (i) => `message P${i} { ${fields} bool own = ${51 + i}; } P${i} p${i} = ${i + 1};`).join(
        " ",
      );
      const wide = `syntax = "proto3"; message Event { ${parts} }`;
      const objects = [{ p0: { f0: 1 } }, { p0: { f0: 2 } }, { p99: { f49: "last" } }];
      const seen = await run("lazy", { proto: wide, records: encode(wide, objects) });
      expect(seen.map(({ row }) => row)).toMatchObject(objects);
      expect(seen[2].row.p0).toBeNull();
      expect(seen.slice(1).map(({ modules }) => modules)).toEqual([0, 1]);
    });

    test("tensors are decoded and encoded", async () => {
      const { sizes, values, again } = await run("tensors", { proto, records });
      expect([...sizes.data]).toEqual([1, 0, 1, 1, 1, 2]);
      expect([...values[0].data]).toEqual(few.map(({ id }) => id));
      expect([...values[1].data]).toEqual([0, 0, 0.5, 0, 0.5, 1.5]);
      expect(again).toEqual(
        encode(
          proto,
          few.map(({ id, scores }) => ({ id, scores })),
        ),
      );
      // features { feature { key: "ids" value { int64_list { value: [4, 5] } } } }
      const example = new Uint8Array(Buffer.from("0a0f0a0d0a0369647312061a040a020405", "hex"));
      expect([...(await run("example", example))]).toEqual([4n, 5n]);
    });

    test("Arrow and Parquet are written", async () => {
      const { table, ipc, parquet } = await run("files", { proto, records, wasm });
      const expected = few.map((event) => ({ ...event, scores: Float32Array.from(event.scores) }));
      for (const rows of [table, ipcRows(ipc), parquetRows(parquet)]) expect(rows).toEqual(expected);
    });
  });
});
