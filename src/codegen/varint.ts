/** Emitters that read one varint. Each may load ten bytes whatever the end: the caller compares `next` with it. */
import type { Expr, I32, Local, Statement } from "../wasm/code.ts";
import { when } from "../wasm/control.ts";
import type { NewLocal } from "../wasm/module.ts";
import { i32, i64 } from "../wasm/numeric.ts";

export interface VarintTemporaries {
  readonly word: Local<"i64">;
  readonly stops: Local<"i64">;
  readonly byte: Local<"i32">;
}

export interface VarintSource extends VarintTemporaries {
  /** The varint starts `offset` bytes after `address`. */
  readonly address: Local<"i32">;
  readonly offset: number;
  /** Receives the address after it. May be `address` itself. */
  readonly next: Local<"i32">;
  /** Leaves the code when the varint has more than ten bytes. */
  readonly onTooLong: Statement;
}

export function varintTemporaries(local: NewLocal): VarintTemporaries {
  return { word: local("i64"), stops: local("i64"), byte: local("i32") };
}

/** Keeps the low 32 bits, as the 32-bit types do. */
export function readVarint32(source: VarintSource, value: Local<"i32">): Statement {
  const { word, byte } = source;
  return oneByteOr(source, value.set(byte), [
    longVarint(source, trimWord(source), false, false),
    value.set(i32.wrap(word)),
    joinFourGroups(value),
    value.set(i32.or(value, i32.shl(i32.wrap(i64.shrU(word, 32)), 28))),
  ]);
}

export function readVarint64(source: VarintSource, value: Local<"i64">): Statement {
  return oneByteOr(source, value.set(i64.extendU(source.byte)), readAnyVarint64(source, value));
}

/** Has no branch for a value of one byte, which is mispredicted where such values lie among longer ones. */
export function readAnyVarint64(source: VarintSource, value: Local<"i64">): Statement {
  const { address, offset, word } = source;
  const ninth = value.set(i64.shl(i64.load8U(address, offset + 8), 56));
  // The ninth byte's continuation bit has landed on bit 63, where the tenth byte's lowest bit belongs.
  const tenth = value.set(i64.xor(value, i64.shl(i64.xor(i64.load8U(address, offset + 9), 1), 63)));
  return [
    longVarint(source, [trimWord(source), value.set(0)], ninth, tenth),
    joinEightGroups(word),
    value.set(i64.or(value, word)),
  ];
}

export function skipVarint(source: VarintSource): Statement {
  return longVarint(source, false, false, false);
}

/**
 * Reads a length of up to four bytes, which is nearly every one, and runs `longer` for the others. Some writers pad
 * all lengths to four bytes, so that form takes no branch of its own.
 */
export function readShortLength(source: VarintSource, length: Local<"i32">, longer: Statement): Statement {
  const { address, offset, next, byte: stops } = source;
  return oneByteOr(source, length.set(source.byte), [
    length.set(i32.load(address, offset)),
    when(
      stops.tee(i32.and(i32.xor(length, -1), 0x80808080)),
      [
        next.set(i32.add(i32.add(address, offset + 1), i32.shrU(i32.ctz(stops), 3))),
        length.set(i32.and(length, i32.xor(stops, i32.sub(stops, 1)))),
        joinFourGroups(length),
      ],
      longer,
    ),
  ]);
}

/** Whether the bytes from `start` to `end` are one varint, of at most eight bytes. */
export function isOneVarint(start: I32, end: I32): Expr<"i32"> {
  const firstStop = i64.ctz(i64.and(i64.xor(i64.load(start), -1), 0x8080808080808080n));
  return i64.eq(i64.add(firstStop, 1), i64.shl(i64.extendU(i32.sub(end, start)), 3));
}

export function unzigzag32(value: I32): Expr<"i32"> {
  return i32.xor(i32.shrU(value, 1), i32.sub(0, i32.and(value, 1)));
}

export function unzigzag64(value: Local<"i64">): Expr<"i64"> {
  return i64.xor(i64.shrU(value, 1), i64.sub(0, i64.and(value, 1)));
}

function oneByteOr({ address, offset, next, byte }: VarintSource, one: Statement, longer: Statement): Statement {
  return when(
    i32.ltU(byte.tee(i32.load8U(address, offset)), 0x80),
    [one, next.set(i32.add(address, offset + 1))],
    longer,
  );
}

/** Finds the varint's end from the lowest clear continuation bit in one load, with no loop over bytes. */
function longVarint(source: VarintSource, upToEight: Statement, ninth: Statement, tenth: Statement): Statement {
  const { address, offset, next, word, stops, onTooLong } = source;
  const continues = (index: number): I32 => i32.geU(i32.load8U(address, offset + index), 0x80);
  const endAfter = (bytes: number): Statement => next.set(i32.add(address, offset + bytes));
  return when(
    i64.eqz(stops.tee(i64.and(i64.xor(word.tee(i64.load(address, offset)), -1), 0x8080808080808080n))),
    [ninth, when(continues(8), [when(continues(9), onTooLong), tenth, endAfter(10)], endAfter(9))],
    [upToEight, next.set(i32.add(i32.add(address, offset + 1), i32.shrU(i32.wrap(i64.ctz(stops)), 3)))],
  );
}

/** Clears the bytes after the varint: `x ^ (x - 1)` sets every bit up to the lowest one of `x`. */
function trimWord({ word, stops }: VarintSource): Statement {
  return word.set(i64.and(word, i64.xor(stops, i64.sub(stops, 1))));
}

/** Squeezes out the continuation bits by joining neighbours: groups of 7 bits, then 14. */
function joinFourGroups(x: Local<"i32">): Statement {
  return [
    x.set(i32.or(i32.and(x, 0x007f007f), i32.shrU(i32.and(x, 0x7f007f00), 1))),
    x.set(i32.or(i32.and(x, 0x3fff), i32.shrU(i32.and(x, 0x3fff0000), 2))),
  ];
}

function joinEightGroups(x: Local<"i64">): Statement {
  const join = (low: bigint, high: bigint, gap: number): Statement =>
    x.set(i64.or(i64.and(x, low), i64.shrU(i64.and(x, high), gap)));
  return [
    join(0x007f007f007f007fn, 0x7f007f007f007f00n, 1),
    join(0x00003fff00003fffn, 0x3fff00003fff0000n, 2),
    join(0x000000000fffffffn, 0x0fffffff00000000n, 4),
  ];
}
