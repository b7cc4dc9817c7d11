/** Single values, spelled by the same routines that write whole columns of JSONL and CSV. */
import { compileModule, instantiate, newMemory, PAGE_BYTES } from "../wasm/host.ts";
import { spellerProgram } from "./program.ts";
import { TableAddress } from "./tables.ts";

/** Each writes at `out`, and gives the end of its text. */
interface Routines {
  float32(out: number, bits: bigint, quote: number): number;
  timestamp(out: number, seconds: bigint, nanos: bigint): number;
  duration(out: number, seconds: bigint, nanos: bigint): number;
}

const OUT = TableAddress.end;
const float = new Float32Array(1);
const floatBits = new Uint32Array(float.buffer);
const decoder = new TextDecoder();
let speller: { readonly routines: Routines; readonly bytes: Uint8Array } | undefined;

/** The fewest digits that read back as this float32, such as 0.1 for 0.10000000149011612, in JavaScript's notation. */
export function spellFloat32(value: number): string {
  float[0] = value;
  return spell((routines) => routines.float32(OUT, BigInt(floatBits[0]), TableAddress.emptyText));
}

export function spellTimestamp(seconds: bigint, nanos: number): string {
  return spell((routines) => routines.timestamp(OUT, seconds, BigInt(nanos)));
}

export function spellDuration(seconds: bigint, nanos: number): string {
  return spell((routines) => routines.duration(OUT, seconds, BigInt(nanos)));
}

function spell(write: (routines: Routines) => number): string {
  if (!speller) {
    const { code, tables } = spellerProgram();
    const memory = newMemory(PAGE_BYTES, PAGE_BYTES);
    speller = { routines: instantiate(compileModule(code), { memory }), bytes: new Uint8Array(memory.buffer) };
    speller.bytes.set(tables);
  }
  return decoder.decode(speller.bytes.subarray(OUT, write(speller.routines)));
}
