/** Arrays of row numbers, as `take` takes them. */
import { lowestBit } from "./bitmap.ts";

/** For each element of a list that has `length` rows, the row that holds it. */
export function parentsOf(offsets: Int32Array, length: number): Int32Array {
  const parents = new Int32Array(offsets[length]);
  for (let row = 0; row < length; row++) {
    for (let element = offsets[row], end = offsets[row + 1]; element < end; element++) parents[element] = row;
  }
  return parents;
}

/** The numbers from `from` up to `to`. */
export function sequence(from: number, to: number): Int32Array {
  const numbers = new Int32Array(to - from);
  for (let at = 0; at < numbers.length; at++) numbers[at] = from + at;
  return numbers;
}

/** The values at some positions. */
export function gather(values: Int32Array, positions: Int32Array): Int32Array {
  const gathered = new Int32Array(positions.length);
  for (let at = 0; at < positions.length; at++) gathered[at] = values[positions[at]];
  return gathered;
}

/** The positions of the bits that are set among the first `length`. The bits after them must be 0. */
export function setPositions(bitmap: Uint8Array, length: number, count: number): Int32Array {
  const positions = new Int32Array(count);
  for (let byte = 0, found = 0; byte < (length + 7) >>> 3; byte++) {
    for (let bits = bitmap[byte]; bits !== 0; bits &= bits - 1) {
      positions[found++] = 8 * byte + lowestBit(bits);
    }
  }
  return positions;
}
