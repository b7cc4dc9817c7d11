/** Packed runs of varints. */
import type { I32, Local, Statement, V128 } from "../../wasm/code.ts";
import { block, brIf, forRange, increment, loop, ret, select, when, whileLoop } from "../../wasm/control.ts";
import type { Locals, NewLocal } from "../../wasm/module.ts";
import { i32, i64 } from "../../wasm/numeric.ts";
import { i8x16, i16x8, i32x4, i64x2, v128 } from "../../wasm/simd.ts";
import { minU } from "../bytes.ts";
import { global, scaled, Word } from "../memory-map.ts";
import { NodeRecord } from "../node-record.ts";
import { VARINT_GATHERS, vector } from "../tables.ts";
import {
  readAnyVarint64,
  readVarint64,
  skipVarint,
  unzigzag32,
  unzigzag64,
  type VarintSource,
  varintTemporaries,
} from "../varint.ts";
import { zeroVector } from "./arena.ts";
import type { RuntimeFunctions } from "./interface.ts";
import { varintSize } from "./skip.ts";

type PackedRun = Locals<RuntimeFunctions["appendBools"]["params"]>;

interface ItemWriter {
  readonly width: 1 | 4 | 8;
  readonly zigzag: boolean;
  /** Where the next value goes. */
  readonly to: Local<"i32">;
}

export function definePacked(runtime: RuntimeFunctions): void {
  const define = (
    name: `append${string}` & keyof RuntimeFunctions,
    width: ItemWriter["width"],
    zigzag: boolean,
  ): unknown =>
    runtime[name].define((run, local) => appendRun(runtime, run, local, { width, zigzag, to: local("i32") }));
  define("appendBools", 1, false);
  define("appendVarints32", 4, false);
  define("appendVarints64", 8, false);
  define("appendZigzags32", 4, true);
  define("appendZigzags64", 8, true);

  runtime.checkVarints.define(({ start, end }, local) => [
    whileLoop(i32.ltU(start, end), () => skipVarint(varintAt(local, start))),
    ret(i32.eq(start, end)),
  ]);
  defineClosedEnums(runtime);
}

function varintAt(local: NewLocal, address: Local<"i32">): VarintSource {
  return { ...varintTemporaries(local), address, offset: 0, next: address, onTooLong: ret(0) };
}

function appendRun(
  runtime: RuntimeFunctions,
  { node, row, start, end }: PackedRun,
  local: NewLocal,
  output: ItemWriter,
): Statement {
  const list = new NodeRecord(node);
  const { width, to } = output;
  const [first, count] = [local("i32"), local("i32")];
  return [
    when(i32.eq(start, end), ret(1)),
    // The last byte ends a varint, so none runs past the end.
    when(i32.geU(i32.load8U(i32.sub(end, 1)), 0x80), ret(0)),
    // A value has at least one byte. Only when that bound does not fit are the values counted.
    when(i32.geU(i32.add(list.get("count"), i32.sub(end, start)), list.get("capacity")), [
      countVarints(local, count, start, end),
      runtime.prepare.call({ node, row, need: count }),
    ]),
    to.set(first.tee(list.at("items", list.get("count"), width))),
    oneByteValues(local, start, end, output),
    when(i32.ltU(start, end), (width === 1 ? oneByOne : eightBytesAStep)(local, start, end, output)),
    count.set(i32.shrU(i32.sub(to, first), Math.log2(width))),
    [list.word("count").add(count), new Word(list.at("values", row, 4), 0).add(count), ret(1)],
  ];
}

/** The bits below `count`, which is less than 32. */
function lowBits(count: I32): I32 {
  return i32.sub(i32.shl(1, count), 1);
}

function countVarints(local: NewLocal, count: Local<"i32">, start: I32, end: I32): Statement {
  const at = local("i32");
  const stops = i32.and(i32.xor(i8x16.bitmask(v128.load(at)), -1), lowBits(minU(i32.sub(end, at), 16)));
  return [count.set(0), forRange(at, start, end, 16, increment(count, i32.popcnt(stops)))];
}

/** Decodes the varints that start from `at` up to `end`. */
function oneByOne(local: NewLocal, at: Local<"i32">, end: I32, { width, zigzag, to }: ItemWriter): Statement {
  const value = local("i64");
  const low = i32.wrap(value);
  const store = {
    1: i32.store8(to, i64.ne(value, 0)),
    4: i32.store(to, zigzag ? unzigzag32(low) : low),
    8: i64.store(to, zigzag ? unzigzag64(value) : value),
  };
  return whileLoop(i32.ltU(at, end), () => [
    readAnyVarint64(varintAt(local, at), value),
    store[width],
    increment(to, width),
  ]);
}

/** Widens the values of one byte that a run starts with, 16 a step. Flags, counts and small ids have no others. */
function oneByteValues(local: NewLocal, at: Local<"i32">, end: I32, output: ItemWriter): Statement {
  const { zigzag, width, to } = output;
  const [bytes, half, lanes, count] = [local("v128"), local("v128"), local("v128"), local("i32")];
  const isOdd = i8x16.ltS(i16x8.shl(bytes, 7), zeroVector());
  const halved = v128.and(i16x8.shrU(bytes, 1), i8x16.splat(0x7f));
  const eightValues = (first: number): Statement =>
    [i32x4.extendLowS, i32x4.extendHighS].map((extend, index) => [
      lanes.set(extend(half)),
      storeLanes(output, lanes, first + 4 * index),
    ]);
  return block((done) =>
    loop((again) => [
      count.set(minU(i32.sub(end, at), 16)),
      brIf(done, i32.and(i8x16.bitmask(bytes.tee(v128.load(at))), lowBits(count))),
      zigzag && bytes.set(v128.xor(halved, isOdd)),
      width === 1
        ? v128.store(to, i8x16.sub(zeroVector(), i8x16.gtS(bytes, zeroVector())))
        : [half.set(i16x8.extendLowS(bytes)), eightValues(0), half.set(i16x8.extendHighS(bytes)), eightValues(8)],
      increment(to, scaled(count, width)),
      brIf(again, i32.ltU(at.tee(i32.add(at, count)), end)),
    ]),
  );
}

/** Stores four 32-bit lanes as the items from `first` on. */
function storeLanes({ width, to }: ItemWriter, lanes: V128, first: number): Statement {
  const offset = first * width;
  if (width === 4) return v128.store(to, lanes, offset);
  return [v128.store(to, i64x2.extendLowS(lanes), offset), v128.store(to, i64x2.extendHighS(lanes), offset + 16)];
}

/**
 * Decodes all varints that start in the next eight bytes at once, then moves on by eight whatever their lengths: no
 * branch depends on a length, and no step waits for the one before. Varints of over four bytes go one by one.
 */
function eightBytesAStep(local: NewLocal, at: Local<"i32">, end: Local<"i32">, output: ItemWriter): Statement {
  const { width, zigzag, to } = output;
  const [bytes, lanes, stops] = [local("v128"), local("v128"), local("v128")];
  const [continues, starts, inVarint, gather, stop] = Array.from({ length: 5 }, (): Local<"i32"> => local("i32"));
  const names = ["highBits", "ones", "evenGroups", "oddGroups", "groupWeights"] as const;
  const constants = names.map(() => local("v128"));
  const [highBits, ones, evenGroups, oddGroups, groupWeights] = constants;

  const fourValues = (half: number): Statement => [
    lanes.set(i8x16.swizzle(bytes, v128.load(gather, VARINT_GATHERS + half * 16))),
    // As for one varint: clear what follows the first stop in each lane, then join the groups of seven bits.
    stops.set(v128.andnot(highBits, lanes)),
    lanes.set(v128.and(lanes, v128.xor(stops, i32x4.sub(stops, ones)))),
    lanes.set(i32x4.dot(v128.or(v128.and(lanes, evenGroups), v128.and(i16x8.shrU(lanes, 1), oddGroups)), groupWeights)),
    zigzag && lanes.set(v128.xor(i32x4.shrU(lanes, 1), i32x4.sub(zeroVector(), v128.and(lanes, ones)))),
    storeLanes(output, lanes, half * 4),
  ];
  const pairs = i32.and(continues, i32.shrU(continues, 1));

  return [
    constants.map((constant, index) => constant.set(vector(names[index]))),
    loop((again) => [
      continues.set(i8x16.bitmask(bytes.tee(v128.load(at)))),
      // A varint starts after each byte that does not continue. `inVarint` carries that over from the last step.
      starts.set(i32.and(i32.xor(i32.or(i32.shl(continues, 1), inVarint), -1), lowBits(minU(i32.sub(end, at), 8)))),
      when(
        i32.and(starts, i32.and(pairs, i32.shrU(pairs, 2))),
        [
          // Long values come in runs, so a good stretch is taken before the next try.
          stop.set(i32.add(at, minU(i32.sub(end, at), 64))),
          [increment(at, i32.ctz(starts)), inVarint.set(0)],
          oneByOne(local, at, stop, output),
          brIf(again, i32.ltU(at, end)),
        ],
        [
          gather.set(scaled(starts, 32)),
          [fourValues(0), fourValues(1)],
          [increment(to, scaled(i32.popcnt(starts), width)), inVarint.set(i32.and(i32.shrU(continues, 7), 1))],
          brIf(again, i32.ltU(at.tee(i32.add(at, 8)), end)),
        ],
      ),
    ]),
  ];
}

function defineClosedEnums(runtime: RuntimeFunctions): void {
  runtime.isDeclared.define(({ value, numbers, count }, local) => {
    const [half, middle] = [local("i32"), local("i32")];
    return [
      whileLoop(i32.gtU(count, 1), () => [
        middle.set(i32.add(numbers, scaled(half.tee(i32.shrU(count, 1)), 4))),
        numbers.set(select("i32", i32.leS(i32.load(middle), value), middle, numbers)),
        count.set(i32.sub(count, half)),
      ]),
      ret(i32.eq(i32.load(numbers), value)),
    ];
  });

  const countUnknown = (value: I32, message: I32, tag: I32): Statement => [
    global("unknownBytes").add(select("i32", i32.ltS(value, 0), 10, varintSize(value))),
    runtime.noteUndeclared.call({ message, tag }),
  ];

  runtime.checkEnums.define(({ start, end, numbers, count, message, tag }, local) => {
    const wide = local("i64");
    const value = i32.wrap(wide);
    return [
      whileLoop(i32.ltU(start, end), () => [
        readVarint64(varintAt(local, start), wide),
        when(i32.eqz(runtime.isDeclared.call({ value, numbers, count })), countUnknown(value, message, tag)),
      ]),
      ret(i32.eq(start, end)),
    ];
  });

  runtime.dropUndeclared.define(({ node, row, first, numbers, count, message, tag }, local) => {
    const list = new NodeRecord(node);
    const [index, kept, value] = [local("i32"), local("i32"), local("i32")];
    return [
      when(i32.eq(kept.tee(first), list.get("count")), ret()),
      forRange(index, first, list.get("count"), 1, [
        value.set(i32.load(list.at("items", index, 4))),
        when(
          runtime.isDeclared.call({ value, numbers, count }),
          [i32.store(list.at("items", kept, 4), value), increment(kept)],
          countUnknown(value, message, tag),
        ),
      ]),
      [new Word(list.at("values", row, 4), 0).add(i32.sub(kept, index)), list.set("count", kept)],
    ];
  });
}
