import { describe, expect, test } from "vitest";
import { WirecolError } from "../../src/errors.ts";
import { openCsv } from "../../src/tables/csv.ts";
import { looksLikeCsv, looksLikeJson } from "../../src/tables/sniff.ts";
import { MAX_TEXT_ROW_BYTES } from "../../src/tables/text-input.ts";
import { times } from "../support/lists.ts";
import { mutate, random, seeds } from "../support/random.ts";
import { readTable } from "./text-support.ts";

const read = (text, options = {}) => readTable(openCsv, text, options);
const CLEAN = "id,name,blob\n007,a b,CAE=\n1e5,,CAI=\n9007199254740993,é,CAM=\n";
const ROWS = [
  ["007", "a b", "CAE="],
  ["1e5", null, "CAI="],
  ["9007199254740993", "é", "CAM="],
];
const utf16 = Buffer.from(`\ufeff${CLEAN}`, "utf16le");

const SAVED = {
  clean: CLEAN,
  semicolons: CLEAN.replaceAll(",", ";"),
  tabs: CLEAN.replaceAll(",", "\t"),
  pipes: CLEAN.replaceAll(",", "|"),
  "a sep= line": `sep=:\r\n${CLEAN.replaceAll(",", ":")}`,
  "a byte-order mark": `\ufeff${CLEAN}`,
  "UTF-16": new Uint8Array(utf16),
  "big-endian UTF-16": new Uint8Array(Buffer.from(utf16).swap16()),
  CRLF: CLEAN.replaceAll("\n", "\r\n"),
  CR: CLEAN.replaceAll("\n", "\r"),
  "CR CR LF": CLEAN.replaceAll("\n", "\r\r\n"),
  "a title": `Export of 2027\n\n${CLEAN}`,
  "a title that is the name of a column": `blob\n${CLEAN}`,
  "a title with a comma and a quote": `"Readings, north\n${CLEAN}`,
  "padded titles": `Readings,,\nExported,today,\n,,\n${CLEAN}`,
  comments: `# id,name,blob\n# made by hand\n${CLEAN}`,
  "a header that is a comment": `# ${CLEAN}`,
  "blank rows": `\n${CLEAN.replaceAll("\n", "\n\n,,\n  \n")}`,
  "trailing separators": CLEAN.replaceAll("\n", ",,\n"),
  "trailing separators below the header only": CLEAN.replaceAll("=\n", "=,\n"),
  "an empty first column": CLEAN.replace(/^(?=.)/gm, ","),
  "spaces around names": CLEAN.replace("id,name,blob", ' id ,"name " ,blob '),
  "a space after each comma": CLEAN.replaceAll(",", ", "),
  "no last line end": CLEAN.trimEnd(),
};

describe.each(Object.entries(SAVED))("a file with %s", (name, text) => {
  // With no column to go by, a comment is never the header.
  test.each(name === "a header that is a comment" ? ["blob"] : ["blob", undefined])(
    "reads, given %s",
    async (column) => {
      expect(await read(text, { column })).toMatchObject({ names: ["id", "name", "blob"], rows: ROWS, bad: [] });
    },
  );
});

test("quotes hold separators, line ends and quotes, and lines are counted through them", async () => {
  const { rows, lines } = await read('a,b\n"1,5","x\r\ny"\n"""",5" disk\n\n"", z \n');
  expect(rows).toEqual([
    ["1,5", "x\r\ny"],
    ['"', '5" disk'],
    ["", " z "],
  ]);
  expect(lines).toEqual([2, 4, 6]);
});

test("only the blob column spells a null as a word", async () => {
  const { rows } = await read('a,b\nNULL,NULL\n\\N,\\N\nx,""\nx, CAE= \n', { column: "b" });
  expect(rows.flat()).toEqual(["NULL", null, "\\N", null, "x", "", "x", "CAE="]);
});

test("with one column, a blank line is a null", async () => {
  expect((await read('b\nCAE=\n\n""\nCAI=\n', { column: "b" })).rows.flat()).toEqual(["CAE=", null, "", "CAI="]);
});

test("decimal commas do not pass for separators", async () => {
  expect((await read("a;b\n1,5;2,5\n3,5;4\n")).rows.flat()).toEqual(["1,5", "2,5", "3,5", "4"]);
});

test("the blob column is found in another case, unless one has its own", async () => {
  expect((await read("ID,BLOB\n1,2\n", { column: "blob" })).names).toEqual(["ID", "blob"]);
  expect((await read("Blob,blob\n1,2\n", { column: "blob" })).names).toEqual(["Blob", "blob"]);
});

test("a quote that stays open past the limit is refused", async () => {
  const text = new Uint8Array(MAX_TEXT_ROW_BYTES + 2 ** 20).fill(0x61);
  text.set(Buffer.from('a,b\n1,2\n3,"'));
  await expect(read(text)).rejects.toMatchObject({ kind: "limit", line: 3 });
}, 60_000);

test("names are made unique", async () => {
  expect((await read(",a,a,a_2\n0,1,2,3\n")).names).toEqual(["column_1", "a", "a_3", "a_2"]);
});

test("columns come in the order asked for", async () => {
  expect((await read(CLEAN, { columns: [2, 0] })).rows[0]).toEqual(["CAE=", "007"]);
});

test("columns take the order that they had in an earlier file", async () => {
  const { fields } = await read("b,a\n1,2\n");
  expect(await read("a,b\n3,4\n", { fields })).toMatchObject({ names: ["b", "a"], rows: [["4", "3"]] });
});

test.each([
  ["a,b;c\n1,2;3\n", undefined, /separated by "," or by ";".*sep=;/],
  ["a,b,b\n1,2,3\n", "b", /Several columns are called "b"/],
  ["\n\n", "b", /no line of column names/],
  [new Uint8Array(utf16.subarray(2)), "b", /not UTF-8, nor UTF-16 with a byte-order mark/],
  [new Uint8Array(utf16.subarray(0, -1)), "b", /starts as UTF-16, but is not valid/],
])("file %# is refused", async (text, column, reason) => {
  await expect(read(text, { column })).rejects.toThrow(reason);
});

test.each([
  ["3", "The row has 1 cell, but the header has 2."],
  ["3,4,5", "The row has 3 cells, but the header has 2."],
  ['3,"4', "The quote in cell 2 is not closed."],
  ['"3"x,4', "The quote in cell 1 is closed before the cell ends."],
])("%s is one bad row", async (row, reason) => {
  for (const last of ["8", '"8"']) {
    const { rows, bad } = await read(`a,b\n1,2\n${row}\n5,6\n7,${last}\n`, { column: "b" });
    expect(rows.flat().join("")).toBe("125678");
    expect(bad).toEqual([{ line: 3, reason, text: `${row}\n` }]);
  }
});

test("lines that each leave a quote open are not each read to the end", async () => {
  const { rows, bad } = await read(`a,b\n1,"\n${'x""y,""z\n'.repeat(50_000)}`, { column: "b" });
  expect([rows.length, bad.length]).toEqual([0, 50_001]);
});

test("cells of megabytes are read, wherever the input pauses", async () => {
  const cells = times(3, (index) => `${index}\n"`.repeat(500_000));
  const text = `a,b\n${cells.map((cell) => `k,"${cell.replaceAll('"', '""')}"\r\n`).join("")}`;
  const { rows, lines, sizes } = await read(text, { column: "b", step: 100_001 });
  expect(rows.every((row, index) => row[1] === cells[index])).toBe(true);
  expect({ lines, sizes }).toEqual({ lines: [2, 500_003, 1_000_004], sizes: [1, 1, 1] });
});

test("random tables read back, and damaged ones do not depend on how they arrive", async () => {
  // Rows are read as they arrive only past the sample for the header.
  const start = `a,b,c\n${"x".repeat(2 ** 20)},y,z\n`;
  for (const seed of seeds(40)) {
    const below = random(seed);
    const symbol = () => 'ab,;"\n\r é'[below(9)];
    const rows = times(30, () => ["k", ...times(2, () => (below(5) ? times(below(6), symbol).join("") : null))]);
    const spell = (cell) => (cell === null || /^[ab;é]+$/.test(cell) ? cell : `"${cell.replaceAll('"', '""')}"`);
    const text = rows.map((row) => row.map(spell).join(",") + ["\n", "\r\n", "\r"][below(3)]).join("");
    expect((await read(`a,b,c\n${text}`)).rows).toEqual(rows);

    const damaged = mutate([...text], below, symbol).join("");
    const options = { columns: [1, 2], batchBytes: 50 };
    const whole = await read(start + damaged, options);
    expect(
      await read(start + damaged, { ...options, step: (at) => (at < 2 ** 20 ? 2 ** 20 - at : 1 + below(3)) }),
    ).toEqual(whole);
    await read(damaged).catch((error) => expect(error).toBeInstanceOf(WirecolError));
  }
});

describe("sniffing", () => {
  const bytes = (text) => (typeof text === "string" ? new TextEncoder().encode(text) : text);
  test.each(Object.entries(SAVED))("a file with %s is CSV", (_, text) => {
    expect([looksLikeCsv(bytes(text)), looksLikeJson(bytes(text))]).toEqual([true, false]);
  });
  test.each(['{"a":1,"b":2}\n', '\ufeff[\n  {\n    "a": 1', "{}\n{}", '// made today\n{"a":1,"b":2}', "[]"])(
    "%j is JSON",
    (text) => {
      expect([looksLikeCsv(bytes(text)), looksLikeJson(bytes(text))]).toEqual([false, true]);
    },
  );
  test.each([
    "CAE=\nCAI=\n",
    "0a,ff,1b\n0a,fe,1c\n",
    "a: 1, b: 2\nc: 3, d: 4\n",
    "\n\x03a,b\x12\x03c,d",
    "{\n\x05hello",
    "[a.b] { c: 1 }",
    "",
  ])("%j is neither", (text) => {
    expect([looksLikeCsv(bytes(text)), looksLikeJson(bytes(text))]).toEqual([false, false]);
  });
});
