/** Between float16 and float32, by their bits. */

export function halvesToFloats(halves: Uint16Array): Float32Array {
  const floats = new Float32Array(halves.length);
  const bits = new Int32Array(floats.buffer);
  for (let row = 0; row < halves.length; row++) {
    const size = halves[row] & 0x7fff;
    if (size < 0x400) floats[row] = size * 2 ** -24;
    else bits[row] = (size << 13) + (size < 0x7c00 ? 0x38000000 : 0x70000000);
    bits[row] |= (halves[row] & 0x8000) << 16;
  }
  return floats;
}

/** Undoes `halvesToFloats`. */
export function floatsToHalves(floats: Float32Array, length: number): Uint16Array {
  const halves = new Uint16Array(length);
  const bits = new Int32Array(floats.buffer, floats.byteOffset, length);
  for (let row = 0; row < length; row++) {
    const size = bits[row] & 0x7fffffff;
    if (size < 0x38800000) halves[row] = Math.abs(floats[row]) * 2 ** 24;
    else halves[row] = (size - (size < 0x7f800000 ? 0x38000000 : 0x70000000)) >> 13;
    halves[row] |= (bits[row] >>> 16) & 0x8000;
  }
  return halves;
}
