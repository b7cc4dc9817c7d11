// The types and shapes that only expressions make.
import { DateUnit, Type, tableFromIPC } from "@uwdata/flechette";
import { readParquet, Table } from "parquet-wasm";
import { expect, test } from "vitest";
import { Batch } from "../../src/columns/batch.ts";
import type { DataType } from "../../src/columns/types.ts";
import { Preview } from "../../src/explore/preview.ts";
import { arrowStream } from "../../src/formats/arrow/format.ts";
import { toArrow, toIPC } from "../../src/formats/arrow/index.ts";
import { parquet } from "../../src/formats/parquet/format.ts";
import { toParquet } from "../../src/formats/parquet/index.ts";
import { csv } from "../../src/formats/text/csv.ts";
import { jsonl } from "../../src/formats/text/jsonl.ts";
import { pieceBuffers } from "../../src/pipeline/make-stage.ts";
import { times } from "../support/lists.ts";
import { batchOf, columnOf, field } from "./tables.ts";
import { parseCsv, write } from "./text.ts";

const read = (ipc) => tableFromIPC(ipc, { useBigInt: true, useBigIntTimestamp: true, useMap: true });
const fromParquet = (file) => read(readParquet(file).intoIPCStream());
const list = (type): DataType => ({ kind: "list", item: field("item", type, true) });
const map = (key, value): DataType => ({ kind: "map", key: field("key", key), value: field("value", value, true) });

const MS_PER_DAY = 864e5;
const TIME = { seconds: 1n, nanos: 5e8 };
const LARGEST = 2n ** 64n - 1n;

/** A type, a cell, what Flechette reads of it, and its JSON. */
const SHAPES = [
  ["date", 20_822, Date.UTC(2027, 0, 4), '"2027-01-04"'],
  [
    list("date"),
    [-719_162, null, 2_932_896],
    [-719_162 * MS_PER_DAY, null, 2_932_896 * MS_PER_DAY],
    '["0001-01-01",null,"9999-12-31"]',
  ],
  [
    map("string", "date"),
    [
      ["a", -1],
      ["b", null],
    ],
    [
      ["a", -MS_PER_DAY],
      ["b", null],
    ],
    '{"a":"1969-12-31","b":null}',
  ],
  [
    map("uint64", "json"),
    [
      [LARGEST, '{"a":"b"}'],
      [0n, null],
    ],
    [
      [LARGEST, '{"a":"b"}'],
      [0n, null],
    ],
    '{"18446744073709551615":{"a":"b"},"0":null}',
  ],
  [
    map("bool", "timestamp"),
    [
      [true, TIME],
      [false, null],
    ],
    [
      [true, 1_500_000_000n],
      [false, null],
    ],
    '{"true":"1970-01-01T00:00:01.500Z","false":null}',
  ],
  [
    map("int32", list("int64")),
    [
      [-1, [1n, null]],
      [2, null],
      [3, []],
    ],
    [
      [-1, [1n, null]],
      [2, null],
      [3, []],
    ],
    '{"-1":["1",null],"2":null,"3":[]}',
  ],
  [map("string", "duration"), [["a", null]], [["a", null]], '{"a":null}'],
  [list("json"), ["[1]", null, '"x"'], ["[1]", null, '"x"'], '[[1],null,"x"]'],
  [list("duration"), [TIME, null], [1_500_000_000n, null], '["1.500s",null]'],
  [list(list("float32")), [[0.5, null], null, []], [[0.5, null], null, []], "[[0.5,null],null,[]]"],
  [list("bool"), [null, null], [null, null], "[null,null]"],
].map(([type, cell, value, json]) => ({ type, cell, value, json }));

/** Flechette gives typed arrays and `Map`s. */
const plain = (value) => (value && typeof value === "object" ? Array.from(value, plain) : value);

// The writers take other paths for a column that few rows have, and for one that is long enough to be sampled.
test.each(SHAPES.flatMap((shape) => [1, 2, 20].map((every) => ({ ...shape, every }))))(
  "$json in one row of $every",
  async ({ type, cell, value, json, every }) => {
    const rows = (set, unset) => times(3000, (row) => (row % every === 0 ? set : unset));
    const batch = batchOf([field("v", type, true), field("n", "int32")], rows({ v: cell }, {}));
    // arrow-rs validates every buffer.
    const tables = [
      toArrow(batch),
      read(Table.fromIPCStream(toIPC(batch)).intoIPCStream()),
      fromParquet(await toParquet(batch)),
    ];
    for (const table of tables) expect(plain(table.getChild("v"))).toEqual(rows(value, null));
    expect((await write(jsonl, batch)).lines).toEqual(rows(`{"v":${json},"n":0}`, '{"n":0}'));
    const cells = parseCsv((await write(csv, batch)).text).slice(1);
    expect(cells).toEqual(rows([type === "date" ? JSON.parse(json) : json, "0"], [null, "0"]));
  },
);

test("a date is Arrow's date32, also where no row has one", async () => {
  const batch = batchOf([field("day", "date", true)], [{}, {}]);
  for (const table of [read(toIPC(batch)), fromParquet(await toParquet(batch))]) {
    expect(table.schema.fields[0].type).toMatchObject({ typeId: Type.Date, unit: DateUnit.DAY });
    expect([...table.getChild("day")]).toEqual([null, null]);
  }
});

test("rows and previews show a date as text", () => {
  const fields = [field("day", "date"), field("days", list("date")), field("by", map("bool", "date"))];
  const batch = batchOf(fields, [
    {
      day: 0,
      days: [20_822, null],
      by: [
        [true, -1],
        [false, null],
      ],
    },
  ]);
  const by = new Map([
    [true, "1969-12-31"],
    [false, null],
  ]);
  expect(batch.toRows()).toEqual([{ day: "1970-01-01", days: ["2027-01-04", null], by }]);
  const preview = new Preview(80, false);
  preview.add(batch, 1);
  expect(preview.columns().map(({ path, type, cells, filled }) => [path, type, cells[0], filled])).toEqual([
    ["day", "date", "1970-01-01", 1],
    ["days", "date[]", "[2027-01-04, null]", 1],
    ["by[true]", "date", "1969-12-31", 1],
  ]);
});

test.each([
  ["Arrow", arrowStream, read],
  ["Parquet", parquet, fromParquet],
])("columns that share buffers can be transferred, as a batch and as %s", async (_, format, open) => {
  const texts = times(5000, (row) => (row % 3 ? `row ${row}` : null));
  const fields = [field("a", "string", true), field("b", "string", true), field("c", "json", true)];
  const first = columnOf(fields[0], texts);
  const columns = [first, first, { ...first, type: fields[2].type }];
  const shared = Batch.from({ numRows: texts.length, fields, columns });
  const batch = Batch.from(structuredClone(shared.toData(), { transfer: shared.buffers() }));
  const file = await format.assembler(fields, {});
  const chunks = [...file.begin()];
  for (const piece of (await format.encoder(fields, {}))(batch)) {
    chunks.push(...file.add(structuredClone(piece, { transfer: pieceBuffers(piece) })));
  }
  const bytes = new Uint8Array(Buffer.concat([...chunks, ...file.end()]));
  expect(open(bytes).toColumns()).toEqual({ a: texts, b: texts, c: texts });
});
