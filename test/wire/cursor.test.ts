import { BinaryWriter } from "@bufbuild/protobuf/wire";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { FieldCursor, Status, WireType } from "../../src/wire/index.ts";
import { hex } from "../support/wire.ts";

const { OK, DONE, ERROR } = Status;
const first = (bytes) => {
  const cursor = new FieldCursor(typeof bytes === "string" ? hex(bytes) : bytes);
  expect(cursor.parseField()).toBe(OK);
  return cursor;
};
const ff = (count) => "ff".repeat(count);

describe.each(["parseField", "skipField"])("%s", (step) => {
  // Bytes after `end` send a field down the fast path, and must not be taken for part of it.
  describe.each(["", "01".repeat(16), ff(16)])("followed by %j", (beyond) => {
    const open = (text) => new FieldCursor(hex(`7f${text}${beyond}`), 1, 1 + hex(text).length);

    test.each([
      ["08 05", 1],
      ["0b 0c", 1],
      ["0b 13 08 01 14 0a 01 0c 0c", 1],
      ["f8 ff ff ff 0f 01", 2 ** 29 - 1],
      ["80 01 01", 16],
      ["80 80 01 01", 2048],
      ["0a 81 80 80 00 61", 1],
      [`88 ${"80".repeat(8)} 00 01`, 1],
      [`0a 81 ${"80".repeat(8)} 00 61`, 1],
      [`08 ${ff(9)} 7f`, 1],
      ["0a 00", 1],
      ["0b".repeat(100) + "0c".repeat(100), 1],
    ])("accepts %s", (text, id) => {
      const cursor = open(text);
      expect([cursor[step](), cursor.id, cursor.fieldStart, cursor.position]).toEqual([OK, id, 1, cursor.end]);
      expect([cursor[step](), cursor[step]()]).toEqual([DONE, DONE]);
    });

    test.each([
      ...["0c", "0e 00", "0f 00", "00 00", "02 00", "80 00 00", "0b", "0b 14", "0b 00 00 0c", "0b 0a 02 0c"],
      ...["f8 ff ff ff 7f 01", "80 80 80 80 80 01 01", `08 ${ff(10)} 01`, "88", "08", "08 80", "0d 01 02 03"],
      ...["09 01 02 03 04 05 06 07", "0a 02 61", `0a f5 ${ff(8)} 01`, "0a ff ff ff ff 0f", "0a 80 80 80 80 10"],
      "0b".repeat(101) + "0c".repeat(101),
    ])("refuses %s and stays put", (text) => {
      const cursor = open(text);
      expect([cursor[step](), cursor[step](), cursor.position, cursor.status]).toEqual([ERROR, ERROR, 1, ERROR]);
    });

    test("is done at once with no bytes", () => expect(open("")[step]()).toBe(DONE));
  });
});

test("walks a nested payload with a reused cursor", () => {
  const outer = first(`18 05 2a 12 0a 05 68 65 6c 6c 6f 28 ${ff(9)} 01`);
  expect([outer.id, outer.wireType, outer.integer64]).toEqual([3, WireType.VARINT, 5n]);
  expect(outer.findField(5)).toBe(OK);
  const inner = new FieldCursor(new Uint8Array());
  expect(outer.nested(inner)).toBe(inner);
  expect([inner.parseField(), inner.string, inner.start]).toEqual([OK, "hello", 6]);
  expect([inner.parseField(), inner.int64, inner.integer64]).toEqual([OK, -1n, 2n ** 64n - 1n]);
  expect([inner.parseField(), outer.findField(5)]).toEqual([DONE, DONE]);
});

test("a group's payload is its contents", () => {
  const group = first("0b 08 01 13 14 8c 00");
  expect([group.id, group.wireType, group.payload]).toEqual([1, WireType.START_GROUP, hex("08 01 13 14")]);
});

test("getters", () => {
  expect(first("08 80 80 80 80 10").bool).toBe(true);
  expect(first("0d ff ff ff ff")).toMatchObject({ integer32: 2 ** 32 - 1, int32: -1, int64: 2n ** 32n - 1n });
  expect(first("0d 00 00 c0 3f")).toMatchObject({ float: 1.5, double: 1.5 });
  expect(first("09 9a 99 99 99 99 99 b9 3f")).toMatchObject({ float: Math.fround(0.1), double: 0.1 });
  expect(first("08 01").double).toBeNaN();
  expect(first("0a 04 ef bb bf ff").string).toBe("\ufeff\ufffd");
});

test("for...of stops at a fault, and status tells", () => {
  const cursor = new FieldCursor(hex("08 01 10 02 18"));
  expect(Array.from(cursor, (field) => field.id)).toEqual([1, 2]);
  expect(cursor.status).toBe(ERROR);
  expect([...cursor.reset(hex("08 01"))]).toHaveLength(1);
  expect(cursor.status).toBe(DONE);
});

const int64 = fc.tuple(fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n), fc.bigInt(0n, 63n)).map(([n, shift]) => n >> shift);

test("reads the integers that protobuf-es writes", () => {
  const property = fc.property(int64, (value) => {
    const unsigned = BigInt.asUintN(64, value);
    const low = Number(BigInt.asIntN(32, value));
    const read = (type, given) => first(new BinaryWriter().tag(1, 0)[type](given).raw(new Uint8Array(8)).finish());
    const halves = { integer32: low >>> 0, high32: Number(unsigned >> 32n) };
    expect(read("int64", value)).toMatchObject({ int64: value, integer64: unsigned, int32: low, ...halves });
    expect(read("sint64", value).sint64).toBe(value);
    expect(read("sint32", low).sint32).toBe(low);
  });
  fc.assert(property, { seed: 1 });
});

test.each(
  Object.entries({
    int32: Int32Array,
    sint32: Int32Array,
    sfixed32: Int32Array,
    uint32: Uint32Array,
    fixed32: Uint32Array,
    int64: BigInt64Array,
    sint64: BigInt64Array,
    sfixed64: BigInt64Array,
    uint64: BigUint64Array,
    fixed64: BigUint64Array,
    float: Float32Array,
    double: Float64Array,
  }),
)("reads a packed run of %s", (type, ArrayType) => {
  const property = fc.property(fc.array(int64), (numbers) => {
    const values = ArrayType.from(numbers, (n) => (type.endsWith("64") ? n : Number(BigInt.asIntN(32, n))));
    const writer = new BinaryWriter().tag(1, 2).fork();
    for (const value of values) writer[type](value);
    expect(first(writer.join().finish()).packed(type)).toEqual(values);
  });
  fc.assert(property, { seed: 1, numRuns: 20 });
});

test("packed reuses an array, takes one unpacked value and refuses a bad run", () => {
  const reuse = new Int32Array(4);
  expect(first("0a 02 01 02").packed("int32", reuse)).toEqual(Int32Array.of(1, 2));
  expect(reuse).toEqual(Int32Array.of(1, 2, 0, 0));
  expect(first("0a 07 00 02 80 80 80 80 10").packed("bool")).toEqual(Uint8Array.of(0, 1, 1));
  expect(first("08 03").packed("sint32")).toEqual(Int32Array.of(-2));
  expect(first("0a 02 01 80 01").packed("int32")).toBeNull();
  expect(first(`0a 0b ${ff(10)} 01`).packed("int64")).toBeNull();
  expect(first("0a 03 00 00 40").packed("float")).toBeNull();
  expect(first("08 03").packed("float")).toBeNull();
});

test("a message cut at any byte gives its whole fields, then DONE on a boundary and ERROR elsewhere", () => {
  const id = fc.oneof(fc.integer({ min: 1, max: 20 }), fc.integer({ min: 1, max: 2 ** 29 - 1 }));
  const field = fc.tuple(id, fc.constantFrom(0, 1, 2, 3, 5), int64, fc.uint8Array()).map(([id, type, value, bytes]) => {
    const writer = new BinaryWriter().tag(id, type);
    if (type === 3) writer.tag(id, 2).bytes(bytes).tag(id, 4);
    else if (type === 2) writer.bytes(bytes);
    else if (type === 5) writer.float(1);
    else writer[type === 0 ? "int64" : "sfixed64"](value);
    return writer.finish();
  });
  const property = fc.property(fc.array(field), (fields) => {
    const bytes = Buffer.concat(fields);
    const ends = fields.map((_, index) => Buffer.concat(fields.slice(0, index + 1)).length);
    for (let cut = 0; cut <= bytes.length; cut++) {
      for (const cursor of [new FieldCursor(bytes, 0, cut), new FieldCursor(bytes.subarray(0, cut))]) {
        const status = cut === 0 || ends.includes(cut) ? DONE : ERROR;
        const positions = Array.from(cursor, ({ position }) => position);
        expect(`${positions} ${cursor.status}`).toBe(`${ends.filter((end) => end <= cut)} ${status}`);
      }
    }
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});
