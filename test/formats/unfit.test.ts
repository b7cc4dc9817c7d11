import { TimeUnit, Type, tableFromIPC } from "@uwdata/flechette";
import { readParquet } from "parquet-wasm";
import { describe, expect, test } from "vitest";
import { FORMAT_NAMES } from "../../src/formats/choices.ts";
import { type FormatOptions, loadFormat } from "../../src/formats/format.ts";
import { batchOf, field, list, map, struct } from "./tables.ts";

const time = (seconds: bigint, nanos = 0) => ({ seconds, nanos });
const YEAR_9999 = 253_402_300_799n;
const EXACT_US: FormatOptions = { timeColumns: { t: "us" } };

describe.each(["parquet", "arrow", "arrows"] as const)("%s", async (name) => {
  const format = await loadFormat(name);

  // 2^63 - 1 is 9,223,372,036,854,775,807.
  test.each([
    ["timestamp", time(9_223_372_036n, 854_775_807), {}, undefined],
    ["timestamp", time(9_223_372_036n, 854_775_808), {}, "struct"],
    ["timestamp", time(9_223_372_036n, 854_776_000), {}, "us"],
    ["timestamp", time(-9_223_372_037n, 145_224_192), {}, undefined],
    ["timestamp", time(-9_223_372_037n, 145_224_191), {}, "struct"],
    ["timestamp", time(YEAR_9999), { timestamps: "auto" }, "us"],
    ["timestamp", time(YEAR_9999, 1), { timestamps: "us" }, undefined],
    ["timestamp", time(YEAR_9999, 1000), EXACT_US, undefined],
    ["timestamp", time(0n, 1), EXACT_US, "struct"],
    ["timestamp", time(9_223_372_036_854n, 775_807_000), EXACT_US, undefined],
    ["timestamp", time(9_223_372_036_854n, 775_808_000), { timestamps: "us" }, "struct"],
    ["timestamp", time(1n, -1000), {}, "struct"],
    ["timestamp", time(1n, 1e9), { timestamps: "us" }, "struct"],
    ["duration", time(0n, -1), {}, undefined],
    ["duration", time(-1n, -999_999_999), {}, undefined],
    ["duration", time(-1n, 1), {}, "struct"],
    ["duration", time(1n, -1), {}, "struct"],
    ["duration", time(0n, -(2 ** 31)), {}, "struct"],
    ["duration", time(-315_576_000_000n, -1000), {}, "us"],
  ] as const)("%s %o with %o needs %s", async (kind, t, options, needs) => {
    const batch = batchOf([field("t", kind)], [{ t: time(0n) }, { t }]);
    const found = format.checker(batch.fields, options)?.(batch);
    expect(found).toMatchObject(needs ? [{ row: 1, path: "t", needs }] : []);
    const encode = await format.encoder(batch.fields, options);
    if (needs) expect(() => [...encode(batch)]).toThrow("field t: Row 1: ");
    else expect([...encode(batch)]).toHaveLength(1);
  });

  const fields = [field("a", list(struct(field("ts", list("timestamp"))))), field("constructor", map("duration"))];
  const [far, odd] = [time(YEAR_9999), time(0n, 1e9)];
  const rows = [
    { a: [], constructor: new Map([["k", far]]) },
    { a: [{ ts: [] }, { ts: [time(1n)] }], constructor: new Map() },
    { a: [{ ts: [far] }, { ts: [] }, { ts: [odd, far] }], constructor: new Map() },
    { a: [{ ts: [far, far] }], constructor: new Map() },
  ];

  test("gives one entry for each row and path, at any depth", () => {
    expect(format.checker(fields, {})?.(batchOf(fields, rows))).toMatchObject([
      { row: 0, path: "constructor.value", needs: "us" },
      { row: 2, path: "a.ts", needs: "struct" },
      { row: 3, path: "a.ts", needs: "us" },
    ]);
  });

  test("widens only the columns that are named", async () => {
    const all = [...fields, field("near", "timestamp")];
    const options = { timeColumns: { "a.ts": "struct", "constructor.value": "us" } } as const;
    const file = await format.assembler(all, options);
    const pieces = [...(await format.encoder(all, options))(batchOf(all, rows))];
    const bytes = Buffer.concat([...file.begin(), ...pieces.flatMap((piece) => file.add(piece)), ...file.end()]);
    const ipc = name === "parquet" ? readParquet(bytes).intoIPCStream() : new Uint8Array(bytes);
    const table = tableFromIPC(ipc, { useBigInt: true, useMap: true });
    expect(table.at(2).a[2].ts).toEqual([odd, far]);
    expect(table.at(0).constructor).toEqual(new Map([["k", YEAR_9999 * 10n ** 6n]]));
    expect(table.schema.fields[2].type).toMatchObject({ typeId: Type.Timestamp, unit: TimeUnit.NANOSECOND });
  });
});

test.each(FORMAT_NAMES)("%s has no checker where every value fits", async (name) => {
  const format = await loadFormat(name);
  expect(format.checker([field("n", list("int64"))], {})).toBeUndefined();
  expect(format.checker([field("t", "timestamp")], { timestamps: "struct" })).toBeUndefined();
});
