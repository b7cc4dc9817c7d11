import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import CRC32 from "crc-32";
import { describe, expect, test } from "vitest";
import { findForeignFormat } from "../../src/detect/foreign-formats.ts";
import { frame, RECORD_FRAMINGS } from "../support/frames.ts";
import { random } from "../support/random.ts";
import { hex, int, join, len, u32, varint } from "../support/wire.ts";

const latin1 = (text) => Buffer.from(text, "latin1");
const base64 = (text) => Buffer.from(text, "base64");
const find = (data) => findForeignFormat({ data: data.subarray(0, 4096), complete: data.length <= 4096 });

function tar(magic) {
  const header = Buffer.alloc(1024);
  header.write("ORC.bin");
  header.write("0000644\0", 100);
  header.write(" ".repeat(8), 148);
  header.write(magic, 257);
  const sum = header.reduce((total, byte) => total + byte);
  header.write(`${sum.toString(8).padStart(6, "0")}\0`, 148);
  return header;
}

function kpl(keys, payload) {
  const body = join(
    keys.map((key) => len(1, key)),
    len(3, join(int(1, 0), len(3, payload))),
  );
  return join(hex("f3 89 9a c2"), body, createHash("md5").update(body).digest());
}

const line = (bytes) => frame("base64", [bytes]);
const withCrc = (bytes) => join(bytes, u32(CRC32.buf(bytes) >>> 0));
const javaClass = (name) => join(varint(name.length), name);
const MORE = new Uint8Array(5000);

// Each piece of base64 is the start of a file that the tool named beside it wrote.
const VERIFIED = [
  ["tar", tar("ustar\x0000")],
  ["tar", tar("")],
  ["zip", base64("UEsDBAoAAAAAAGmEJF4gMDo2BgAAAAYAAAABABwAYQ==")], // zip
  ["zip", join(latin1("PK\x05\x06"), new Uint8Array(18))],
  ["7z", base64("N3q8ryccAATq8kWJCgAAAAAAAABKAAAAAAAAAH1nzhs=")], // p7zip
  ["Parquet", join(base64("UEFSMRUEFdDWZBWwlDdMFerK"), MORE)], // pyarrow
  ["Parquet", join("PAR1", "footer", u32(6, true), "PAR1")],
  ["Arrow file", base64("QVJST1cxAAD/////eAAAABAAAAAAAAoADAAGAAUACAAKAAAAAAEEAAwAAAAIAAgA")], // pyarrow
  ["Arrow stream", base64("/////3gAAAAQAAAAAAAKAAwABgAFAAgACgAAAAABBAAMAAAACAAIAA==")], // pyarrow
  ["SQLite", base64("U1FMaXRlIGZvcm1hdCAzABAAAQEAQCAg")], // sqlite3
  ["Avro", base64("T2JqAQQUYXZyby5jb2RlYwhudWxsFmF2cm8uc2NoZW1hHnsi")], // fastavro
  ["ORC", join("ORC", "stripes", len(8000, "ORC"), varint(7))],
  ["SequenceFile", join("SEQ\x06", ["org.apache.hadoop.io.Text", "a.B$C"].map(javaClass), hex("00 00"))],
  ["Riegeli", hex("83af70d10d884a3f 0000000000000000 4000000000000000 91bac23c9287e1a9")],
  ["MCAP", latin1("\x89MCAP0\r\n\x01\x08\0\0\0\0\0\0\0")],
  ["OpenStreetMap", join(u32(13), len(1, "OSMHeader"), int(3, 4), len(1, "ab"))],
  ["Kinesis", kpl(["a"], "x")],
  ["Kinesis", kpl(["a"], MORE)],
  ["Kinesis", kpl(Array(1000).fill("partition"), "x")],
  ["Kinesis .* base64", join(line(kpl(["a"], "x")), line(kpl(["b"], "y")))],
  ["Kinesis .* base64", line(kpl(["a"], MORE))],
  ["PNG", readFileSync("docs/browser.png")],
  ["JPEG", latin1("\xff\xd8\xff\xe0\0\x10JFIF\0")],
  ["JPEG", join(hex("ff d8 ff db 00 43"), new Uint8Array(65), hex("ff c0"))],
  ["PDF", latin1("%PDF-1.7\n")],
  ["HTML", latin1("<!DOCTYPE html>\n<title>503</title>")],
  ["HTML", latin1("\xef\xbb\xbf<!-- cached -->\n<HTML lang=en>")],
  ["XML", latin1('<?xml version="1.0"?>\n<Error/>')],
  ["JSON", latin1('{"error":"not found"}')],
  ["JSON", latin1(`[\n  {\n    "id": 1${" ".repeat(5000)}`)],
  ["UTF-16", Buffer.from("\ufeffid: 1\n", "utf16le")],
  ["UTF-16", Buffer.from("\ufeffid: 1\n", "utf16le").swap16()],
];

describe("a format is verified", () => {
  test.each(VERIFIED)("%s, case %#", (name, data) => {
    expect(find(data)).toMatchObject({ name: expect.stringMatching(name), verified: true });
  });

  test("and no prefix of it is verified as another", () => {
    for (const [name, data] of VERIFIED) {
      for (let length = 0; length < Math.min(data.length, 600); length++) {
        const found = find(data.subarray(0, length));
        if (found?.verified) expect(found.name).toMatch(new RegExp(name));
      }
    }
  });
});

const spoiled = (data, at) => Buffer.from(data).map((byte, index) => (index === at ? byte ^ 1 : byte));
const PNG = join(latin1("\x89PNG\r\n\x1a\n"), u32(13), withCrc(join("IHDR", new Uint8Array(13))));

test.each([
  ["tar", spoiled(tar("ustar"), 1)],
  ["7z", spoiled(VERIFIED[4][1], 20)],
  ["PNG", spoiled(PNG, 20)],
  ["ORC", frame("delimited", [join(len(10, "a".repeat(67)), len(1, "b".repeat(8)))])],
  ["Parquet", join(int(10, 65), len(10, "a".repeat(49)))],
  ["OpenStreetMap", frame("u32be", Array(2).fill(join(len(1, "OSMHeader"), int(3, 5))))],
  ["HTML", len(1, "<html><body>Hello!</body></html>")],
  ["XML", latin1("<Error><Code>NoSuchKey</Code></Error>")],
  ["JSON", len(1, '{"name":"thirty-two bytes long"}')],
  ["UTF-16", Buffer.from("id: 1\n", "utf16le")],
])("what only starts like %s is named, but not verified", (name, data) => {
  expect(find(data)).toMatchObject({ name: expect.stringMatching(name), verified: false });
});

test.each([
  ["nothing", hex("")],
  ["zeros", MORE],
  ["bytes of 255", new Uint8Array(5000).fill(255)],
  ["the text format", latin1('[pkg.ext] { id: 1 }\nname: "a"')],
])("%s is no format", (_, data) => expect(find(data)).toBeUndefined());

test("random records are never verified, in any framing, even when they hold files of these formats", () => {
  const next = random(1);
  const bytes = (length, least, bound) => Uint8Array.from({ length }, () => least + next(bound - least));
  const values = [
    (id) => int(id, next(2 ** next(32))),
    (id) => join(varint(id * 8 + 5), bytes(4, 0, 256)),
    (id) => join(varint(id * 8 + 1), bytes(8, 0, 256)),
    (id) => len(id, bytes(next(130), 0, 256)),
    (id) => len(id, bytes(next(130), 32, 127)),
    (id) => len(id, VERIFIED[next(VERIFIED.length)][1].subarray(0, 600)),
  ];
  const record = () => join(Array.from({ length: next(4) }, () => values[next(values.length)](1 + next(20))));
  for (let run = 0; run < 3000; run++) {
    const records = Array.from({ length: 1 + next(3) }, record);
    const inputs = [records[0], ...RECORD_FRAMINGS.map((framing) => frame(framing, records))];
    expect(inputs.map(find).filter((found) => found?.verified)).toEqual([]);
  }
});
