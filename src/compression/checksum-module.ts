/** The inner loop of CRC32C and CRC-32, in a small WebAssembly module with a memory of its own. */
import type { Expr, I32 } from "../wasm/code.ts";
import { forRange, increment, ret, whileLoop } from "../wasm/control.ts";
import { compileModule, instantiate, newMemory, PAGE_BYTES } from "../wasm/host.ts";
import { ModuleBuilder } from "../wasm/module.ts";
import { i32 } from "../wasm/numeric.ts";

const CASTAGNOLI = 0x82f63b78;
const IEEE = 0xedb88320;
const CRC_TABLES = 16;

/** The memory holds the CRC tables, then input. */
export const INPUT_AT = CRC_TABLES * 1024;
export const INPUT_BYTES = 2 ** 15;

export interface ChecksumModule {
  readonly memory: Uint8Array;
  /** Entry `256 * n + byte` is the CRC of that byte followed by `n` zeros. */
  readonly crcTables: Int32Array;
  /** Continues a CRC, with no inversion before or after. */
  update(crc: number, at: number, end: number): number;
}

const loaded = new Map<number, ChecksumModule>();

export function checksumModule(polynomial: number = CASTAGNOLI): ChecksumModule {
  if (!loaded.has(polynomial)) loaded.set(polynomial, load(polynomial));
  return loaded.get(polynomial) as ChecksumModule;
}

/** TFRecord, LevelDB and Snappy store a CRC32C rotated and offset. */
export function masked(register: number): number {
  const crc = ~register;
  return (((crc >>> 15) | (crc << 17)) + 0xa282ead8) >>> 0;
}

export function maskedCrc32c(data: Uint8Array): number {
  return masked(registerOf(data, checksumModule()));
}

/** zlib's. */
export function crc32(data: Uint8Array): number {
  return ~registerOf(data, checksumModule(IEEE)) >>> 0;
}

function registerOf(data: Uint8Array, { memory, update }: ChecksumModule): number {
  let crc = -1;
  for (let at = 0; at < data.length; at += INPUT_BYTES) {
    const piece = data.subarray(at, at + INPUT_BYTES);
    memory.set(piece, INPUT_AT);
    crc = update(crc, INPUT_AT, INPUT_AT + piece.length);
  }
  return crc;
}

function load(polynomial: number): ChecksumModule {
  const module = new ModuleBuilder();
  emitUpdate(module);
  const memory = newMemory(PAGE_BYTES, PAGE_BYTES);
  const { update } = instantiate<Pick<ChecksumModule, "update">>(compileModule(module), { memory });
  const crcTables = new Int32Array(memory.buffer, 0, CRC_TABLES * 256);
  for (let entry = 0; entry < crcTables.length; entry++) {
    let crc = entry < 256 ? entry : crcTables[entry - 256];
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (polynomial & -(crc & 1));
    crcTables[entry] = crc;
  }
  return {
    update,
    memory: new Uint8Array(memory.buffer),
    crcTables,
  };
}

/** Slicing by 16. Only four lookups of a step wait for the previous step, and they are folded in last. */
function emitUpdate(module: ModuleBuilder): void {
  const lookup = (byte: I32, zeros: number): Expr<"i32"> => i32.load(i32.shl(byte, 2), zeros * 1024);
  const update = module.func("update", { crc: "i32", at: "i32", end: "i32" }, "i32", ({ crc, at, end }) => {
    const step = (width: number): Expr<"i32"> =>
      Array.from({ length: width }, (_, zeros) => {
        const index = width - 1 - zeros;
        return lookup(index < 4 ? i32.and(i32.shrU(crc, 8 * index), 0xff) : i32.load8U(at, index), zeros);
      }).reduce((sum, term) => i32.xor(sum, term));
    return [
      [16, 4].map((width) =>
        whileLoop(i32.leU(i32.add(at, width), end), () => [
          crc.set(i32.xor(crc, i32.load(at))),
          crc.set(step(width)),
          increment(at, width),
        ]),
      ),
      forRange(
        at,
        at,
        end,
        1,
        crc.set(i32.xor(i32.shrU(crc, 8), lookup(i32.and(i32.xor(crc, i32.load8U(at)), 0xff), 0))),
      ),
      ret(crc),
    ];
  });
  module.export(update);
}
