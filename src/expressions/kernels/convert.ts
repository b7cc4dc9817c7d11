/** Conversions to numbers. */
import { wordsOf } from "../../bytes.ts";
import { arrayTypeOf, type Column, type NumberKind, type Values } from "../../columns/types.ts";
import { type Floats, isFloat } from "./floats.ts";
import { boolsToInt32, highAt, highWord, isUnsigned, pairsOf } from "./integers.ts";
import type { Explain, Kernel } from "./kernel.ts";
import { Numeral } from "./numeral.ts";
import { show } from "./show.ts";
import { allocate, type StrictCall, strict } from "./strict.ts";

/** From a number, a bool, an enum or numeric text. */
export function toNumber(kind: NumberKind): Kernel {
  const type = { kind };
  return strict(type, (call, operand) => {
    const from = operand.type.kind;
    if (from === kind || (from === "enum" && kind === "int32")) return { values: operand.values };
    if (kind === "int64" && (from === "int32" || from === "uint32")) {
      call.memory.charge(8 * call.length);
      return { values: new BigInt64Array(pairsOf(operand).buffer as ArrayBuffer) };
    }
    const values = allocate(call, arrayTypeOf(type));
    let source = operand;
    if (from === "bool") source = { ...operand, type: { kind: "int32" }, values: boolsToInt32(operand) };
    else if (from === "enum") source = { ...operand, type: { kind: "int32" } };
    const explain: Explain = (row) => explainFailure(kind, source, row);
    if (kind === "float32" || kind === "float64") {
      if (source.offsets) textToFloats(call, source, values as Floats, explain);
      else if (isFloat(source)) floatsToFloats(call, source, values as Floats, explain);
      else integersToFloats(source, values as Floats);
    } else {
      const convert = source.offsets ? textToIntegers : isFloat(source) ? floatsToIntegers : integersToIntegers;
      convert(call, source, new IntegerWriter(kind, values), explain);
    }
    return { values };
  });
}

function explainFailure(kind: NumberKind, source: Column, row: number): string {
  const target = `${kind.startsWith("int") ? "an" : "a"} ${kind}`;
  const subject = `${source.offsets ? "The text " : ""}${show(source, row)}`;
  let isFraction = isFloat(source) && Math.abs((source.values as Floats)[row] % 1) > 0;
  if (source.offsets) {
    const numeral = new Numeral(source);
    if (!numeral.read(row)) return `${subject} is not ${target}.`;
    isFraction = !numeral.toInteger();
  }
  if (!isFraction || kind.startsWith("float")) return `${subject} does not fit ${target}.`;
  const first = source.offsets ? "float64() and then " : "";
  return `${subject} is not a whole number, so it needs ${first}round() or floor() to become ${target}.`;
}

class IntegerWriter {
  readonly #words: Int32Array;
  readonly #isWide: boolean;
  readonly #isSigned: boolean;

  constructor(kind: NumberKind, values: Values) {
    this.#words = wordsOf(values);
    this.#isWide = values.BYTES_PER_ELEMENT === 8;
    this.#isSigned = kind.startsWith("int");
  }

  /** Writes the value if it fits, and says whether it does. */
  write(row: number, high: number, low: number): boolean {
    if (this.#isWide) {
      if (high !== (this.#isSigned ? high | 0 : high >>> 0)) return false;
      this.#words[2 * row] = low;
      this.#words[2 * row + 1] = high;
    } else {
      if (high !== (this.#isSigned ? low >> 31 : 0)) return false;
      this.#words[row] = low;
    }
    return true;
  }
}

function integersToIntegers(call: StrictCall, source: Column, target: IntegerWriter, explain: Explain): void {
  const [pairs, unsigned] = [pairsOf(source), isUnsigned(source)];
  for (let row = 0; row < call.length; row++) {
    if (!target.write(row, highAt(pairs, 2 * row, unsigned), pairs[2 * row])) call.fail(row, explain);
  }
}

function floatsToIntegers(call: StrictCall, source: Column, target: IntegerWriter, explain: Explain): void {
  const floats = source.values as Floats;
  for (let row = 0; row < call.length; row++) {
    const value = floats[row];
    if (value !== Math.floor(value) || !target.write(row, Math.floor(value * 2 ** -32), value | 0))
      call.fail(row, explain);
  }
}

function textToIntegers(call: StrictCall, source: Column, target: IntegerWriter, explain: Explain): void {
  const numeral = new Numeral(source);
  for (let row = 0; row < call.length; row++) {
    const isWhole = numeral.read(row) && numeral.toInteger();
    if (!isWhole || !target.write(row, highWord(numeral.estimate, numeral.low), numeral.low)) call.fail(row, explain);
  }
}

function integersToFloats(source: Column, target: Floats): void {
  const [pairs, unsigned] = [pairsOf(source), isUnsigned(source)];
  const isNarrow = target.BYTES_PER_ELEMENT === 4;
  for (let row = 0; row < target.length; row++) {
    const high = highAt(pairs, 2 * row, unsigned);
    let low = pairs[2 * row];
    // Beyond 53 bits, a float32 would be rounded twice. It matters only whether the low bits are all 0, so one bit
    // that a float64 can hold stands for them.
    if (isNarrow && Math.abs(high) >= 2 ** 21 && (low & 0xfff) !== 0) low = (low & ~0xfff) | 0x800;
    target[row] = high * 2 ** 32 + (low >>> 0);
  }
}

function floatsToFloats(call: StrictCall, source: Column, target: Floats, explain: Explain): void {
  const floats = source.values as Floats;
  target.set(floats.subarray(0, call.length));
  if (target.BYTES_PER_ELEMENT === 8) return;
  for (let row = 0; row < call.length; row++) {
    if (Math.abs(target[row]) !== Infinity || target[row] === floats[row]) continue;
    target[row] = 0;
    call.fail(row, explain);
  }
}

function textToFloats(call: StrictCall, source: Column, target: Floats, explain: Explain): void {
  const numeral = new Numeral(source);
  const isNarrow = target.BYTES_PER_ELEMENT === 4;
  for (let row = 0; row < call.length; row++) {
    const isDecimal = numeral.read(row);
    const value = !isDecimal ? numeral.named() : isNarrow ? numeral.toFloat32() : numeral.toFloat64();
    if (Number.isFinite(value) === isDecimal) target[row] = value;
    else call.fail(row, explain);
  }
}
