/** Writes JSON values and punctuation, for messages and for columns alike. */
import { bytesToText, showText } from "../columns/text.ts";
import { isValidTime, type TimeKind, timeJson, timeText } from "../columns/time.ts";
import { MAX_VALUE_BYTES, SpellerAddress } from "../spelling/memory-map.ts";
import { literal, type TextBuffer } from "../spelling/text-buffer.ts";
import { countInvalidBytes } from "../utf8.ts";
import { type QuotedNames, ValueKind } from "./json-layout.ts";

export const QUOTE = 0x22;
export const COMMA = 0x2c;
export const COLON = 0x3a;
export const OPEN_LIST = 0x5b;
export const CLOSE_LIST = 0x5d;
export const OPEN_OBJECT = 0x7b;
export const CLOSE_OBJECT = 0x7d;

export const NULL = literal("null");
export const TRUE = literal("true");
const FALSE = literal("false");

/** The exponent of NaN and the infinities, within the highest 32 bits. */
const NOT_FINITE_32 = 0x7f80_0000;
export const NOT_FINITE_64 = 0x7ff0_0000;
/** A byte can take six as an escape, so room is made for a long string piece by piece. */
const ESCAPED_STEP = 2 ** 14;

export class JsonWriter {
  /** Why ProtoJSON cannot spell the current row, or null. Its text is then of no use. */
  problem: string | null = null;
  /** For JSONL: how many strings so far were not UTF-8, and so were written with `\xNN`. */
  escaped = 0;
  readonly text: TextBuffer;
  readonly isProtoJson: boolean;

  constructor(text: TextBuffer, isProtoJson: boolean) {
    this.text = text;
    this.isProtoJson = isProtoJson;
  }

  /** Every member and element ends with a comma, and its container takes the last one back. */
  close(bracket: number): void {
    const { text } = this;
    if (text.bytes[text.out - 1] === COMMA) text.out--;
    text.putByte(bracket);
  }

  /** Takes the halves of a number as the wire has them. A 32-bit number ignores `high`. */
  number(kind: ValueKind, low: number, high: number): void {
    const { text } = this;
    text.reserve(MAX_VALUE_BYTES + 2);
    const { routines, bytes, out } = text;
    const sign = -(low & 1);
    // The text is written after a quotation mark if it needs them, and else over it.
    bytes[out] = QUOTE;
    let quotes = 0;
    let end: number;
    switch (kind) {
      case ValueKind.INT32:
        end = routines.int32Value(out, low, 0);
        break;
      case ValueKind.SINT32:
        end = routines.int32Value(out, (low >>> 1) ^ sign, 0);
        break;
      case ValueKind.UINT32:
        end = routines.uint32Value(out, low, 0);
        break;
      case ValueKind.INT64:
        quotes = 1;
        end = routines.int64Value(out + 1, low, high);
        break;
      case ValueKind.SINT64:
        quotes = 1;
        end = routines.int64Value(out + 1, ((low >>> 1) | (high << 31)) ^ sign, (high >>> 1) ^ sign);
        break;
      case ValueKind.UINT64:
        quotes = 1;
        end = routines.uint64Value(out + 1, low, high);
        break;
      case ValueKind.FLOAT32:
        quotes = (low & NOT_FINITE_32) === NOT_FINITE_32 ? 1 : 0;
        end = routines.float32Value(out + quotes, low, 0);
        break;
      case ValueKind.FLOAT64:
        quotes = (high & NOT_FINITE_64) === NOT_FINITE_64 ? 1 : 0;
        end = routines.float64Value(out + quotes, low, high);
        break;
      default:
        text.put(kind === ValueKind.NULL ? NULL : (low | high) === 0 ? FALSE : TRUE);
        return;
    }
    bytes[end] = QUOTE;
    text.out = end + quotes;
  }

  /** A number with no name is a number in ProtoJSON, and in JSONL a string like the names. */
  name(names: QuotedNames, number: number): void {
    const name = names.get(number);
    if (name) this.text.put(name);
    else this.number(this.isProtoJson ? ValueKind.INT32 : ValueKind.INT64, number, number >> 31);
  }

  /** Puts quotation marks around a map's key that was written from `start` on, unless it has them. */
  quoteKey(start: number): void {
    const { text } = this;
    if (text.bytes[start] === QUOTE) return;
    text.reserve(2);
    const { bytes, out } = text;
    for (let at = out; at > start; at--) bytes[at] = bytes[at - 1];
    bytes[start] = bytes[out + 1] = QUOTE;
    text.out = out + 2;
  }

  /** This and the next two take the addresses of loaded bytes. */
  string(at: number, end: number, validated: boolean): void {
    const { text } = this;
    if (!validated && countInvalidBytes(text.bytes, at, end) > 0) {
      this.#invalidString(text.bytes.subarray(at, end));
      return;
    }
    text.putByte(QUOTE);
    this.escape(at, end);
    text.putByte(QUOTE);
  }

  /** The inside of a string. */
  escape(start: number, end: number): void {
    const { text } = this;
    for (let at = start; at < end; at += ESCAPED_STEP) {
      const size = Math.min(end - at, ESCAPED_STEP);
      text.reserve(6 * size);
      text.out = text.routines.escape(text.out, at, at + size, SpellerAddress.jsonEscapes);
    }
  }

  base64(at: number, end: number): void {
    const { text } = this;
    text.putByte(QUOTE);
    text.reserve(4 * Math.ceil((end - at) / 3));
    text.out = text.routines.base64(text.out, at, end);
    text.putByte(QUOTE);
  }

  /** Takes the halves of the seconds. */
  time(kind: TimeKind, low: number, high: number, nanos: number): void {
    const { text } = this;
    const seconds = high * 2 ** 32 + (low >>> 0);
    if (!isValidTime(kind, seconds, nanos)) {
      this.#unusualTime(kind, (BigInt(high) << 32n) + BigInt(low >>> 0), nanos);
      return;
    }
    text.putByte(QUOTE);
    text.reserve(MAX_VALUE_BYTES);
    text.out =
      kind === "timestamp"
        ? text.routines.timestampValue(text.out, low, high, nanos)
        : text.routines.durationValue(text.out, low, high, nanos);
    text.putByte(QUOTE);
  }

  date(days: number): void {
    const { text } = this;
    text.putByte(QUOTE);
    text.reserve(MAX_VALUE_BYTES);
    text.out = text.routines.dateValue(text.out, days, 0);
    text.putByte(QUOTE);
  }

  #invalidString(bytes: Uint8Array): void {
    if (this.isProtoJson) this.problem ??= `The string ${showText(bytes)} is not valid UTF-8.`;
    else {
      this.escaped++;
      this.text.putString(JSON.stringify(bytesToText(bytes)));
    }
  }

  #unusualTime(kind: TimeKind, seconds: bigint, nanos: number): void {
    if (this.isProtoJson) this.problem ??= `The ${kind} ${timeText(kind, seconds, nanos)} is out of ProtoJSON's range.`;
    else this.text.putString(timeJson(kind, seconds, nanos));
  }
}
