// The shortest decimal that reads back as a float32. `formats/text/shortest.ts` finds the same digits in WebAssembly.

/**
 * Many readers parse a float32 as a double and then round again. Of all float32 values, that misreads the shortest
 * decimal of only this one: 7.038531e-26 is so near the midpoint to the next float that the double falls on it. It gets
 * one more digit.
 */
export const DOUBLY_ROUNDED = { bits: 0x15ae43fd, shortest: 7.038531e-26, digits: 70_385_307, exponent: -33 } as const;

/** The powers of ten that a double holds exactly. */
const POWERS_OF_TEN = Array.from({ length: 23 }, (_, exponent) => Number(`1e${exponent}`));

/**
 * The number with the fewest digits that reads back as this float32: 0.1 for 0.10000000149011612. Of two such numbers
 * it is the nearer, or else the one with an even last digit.
 */
export function shortestFloat32(value: number): number {
  const size = Math.abs(value);
  if (size === 0 || !Number.isFinite(size)) return value;
  return Math.sign(value) * (byScaling(size) ?? byDigits(size));
}

/** The quick way. It gives up outside the exact powers of ten, and where rounding to the nearest may not be enough. */
function byScaling(size: number): number | undefined {
  // At a power of two the gap below is half the gap above, so a decimal may read back where a nearer one does not.
  if (size < 1e-13 || size >= 1e21 || Number.isInteger(Math.log2(size))) return undefined;
  // Six digits always survive a float32, so a shorter spelling is the six-digit one without its trailing zeros.
  for (let scale = 5 - Math.floor(Math.log10(size)); scale < POWERS_OF_TEN.length; scale++) {
    const power = POWERS_OF_TEN[Math.abs(scale)];
    const scaled = scale < 0 ? size / power : size * power;
    const digits = Math.round(scaled);
    if (digits - scaled === 0.5) break;
    const candidate = scale < 0 ? digits * power : digits / power;
    if (Math.fround(candidate) === size) return candidate;
  }
  return undefined;
}

/** Cuts the decimal expansion after each digit in turn, and tries the decimals on both sides. */
function byDigits(size: number): number {
  const [mantissa, exponent] = size.toExponential(40).split("e");
  const expansion = mantissa.replace(".", "");
  for (let count = 1; count <= 9; count++) {
    const below = Number(expansion.slice(0, count));
    const rest = expansion.slice(count);
    const half = "5".padEnd(rest.length, "0");
    const roundsUp = rest > half || (rest === half && below % 2 === 1);
    for (const digits of roundsUp ? [below + 1, below] : [below, below + 1]) {
      const candidate = Number(`${digits}e${Number(exponent) - count + 1}`);
      if (Math.fround(candidate) === size && candidate !== DOUBLY_ROUNDED.shortest) return candidate;
    }
  }
  return size;
}
