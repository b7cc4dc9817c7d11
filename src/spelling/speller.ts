/** Single values, spelled by the same routines that write whole columns. */
import { SpellerAddress, type SpellerRoutines } from "./memory-map.ts";
import { textBuffer } from "./text-buffer.ts";

const OUT = SpellerAddress.singleValue;
const halves = new Int32Array(2);
const float = new Float32Array(halves.buffer);
const integer = new BigInt64Array(halves.buffer);
const decoder = new TextDecoder();

/** The fewest digits that read back as this float32, such as 0.1 for 0.10000000149011612, in JavaScript's notation. */
export function spellFloat32(value: number): string {
  float[0] = value;
  return spell((routines) => routines.float32Value(OUT, halves[0], 0));
}

export function spellTimestamp(seconds: bigint, nanos: number): string {
  integer[0] = seconds;
  return spell((routines) => routines.timestampValue(OUT, halves[0], halves[1], nanos));
}

export function spellDuration(seconds: bigint, nanos: number): string {
  integer[0] = seconds;
  return spell((routines) => routines.durationValue(OUT, halves[0], halves[1], nanos));
}

function spell(write: (routines: SpellerRoutines) => number): string {
  const { routines, bytes } = textBuffer();
  return decoder.decode(bytes.subarray(OUT, write(routines)));
}
