/** The scalars of ProtoJSON, written as the wire format has them, with no tag. */
import { showText, utf8Text } from "../columns/text.ts";
import { LineDecoder, type LineFraming } from "../framing/line-codecs.ts";
import { ValueKind } from "../reflect/json-layout.ts";
import type { EnumModel } from "../schema/model.ts";
import type { JsonNumber } from "../tables/json-number.ts";
import { JsonFault, type JsonScanner, Token } from "../tables/json-scanner.ts";
import { WireType } from "../wire/constants.ts";
import type { WireWriter } from "../wire/writer.ts";
import type { JsonField } from "./json-fields.ts";

/** What became of a value. `IGNORED` is one that its enum lacks, where that is allowed. */
export const Written = { VALUE: 0, ZERO: 1, IGNORED: 2 } as const;
export type Written = (typeof Written)[keyof typeof Written];

const NOT_FINITE = new Map(Object.entries({ NaN: Number.NaN, Infinity: Infinity, "-Infinity": -Infinity }));
const PAD = 0x3d;

export class ScalarWriter {
  private readonly out: WireWriter;
  private readonly allowUnknown: boolean;
  private readonly decoders = { base64: new LineDecoder("base64", 256), hex: new LineDecoder("hex", 256) };

  constructor(out: WireWriter, allowUnknown: boolean) {
    this.out = out;
    this.allowUnknown = allowUnknown;
  }

  /** Writes the scanner's next value. */
  value(scanner: JsonScanner, field: JsonField): Written {
    const { kind } = field;
    const token = scanner.token();
    const start = scanner.at;
    if (token === Token.STRING) {
      scanner.string();
      return this.text(scanner, field, start);
    }
    if (token === Token.NUMBER && kind <= ValueKind.NULL && kind !== ValueKind.BOOL) {
      return this.number(scanner, field, scanner.readNumber(), start);
    }
    if (token === Token.BOOL && kind === ValueKind.BOOL) return this.varint(Number(scanner.bool()), 0);
    if (token !== Token.NULL || kind !== ValueKind.NULL) throw misfit(scanner, field, start);
    scanner.null();
    return this.varint(0, 0);
  }

  /** Writes the key of a map, which the scanner has just read from `start`. */
  key(scanner: JsonScanner, field: JsonField, start: number): void {
    if (field.kind !== ValueKind.BOOL) this.text(scanner, field, start);
    else {
      const value = ["false", "true"].indexOf(utf8Text(scanner.textBytes()));
      if (value < 0) throw misfit(scanner, field, start);
      this.varint(value, 0);
    }
  }

  private text(scanner: JsonScanner, field: JsonField, start: number): Written {
    const { kind, enumNumbers } = field;
    const { text, textStart, textEnd, number } = scanner;
    if (kind === ValueKind.STRING) return this.delimited(text, textStart, textEnd);
    if (kind === ValueKind.BYTES) return this.bytes(scanner, field, start);
    const named = enumNumbers?.find(scanner);
    if (named !== undefined) return this.varint(named, named >> 31);
    if (kind !== ValueKind.BOOL && number.read(text, textStart, textEnd) === textEnd) {
      return this.number(scanner, field, number, start);
    }
    if (enumNumbers !== null) return this.undeclared(field, showText(scanner.textBytes()));
    const isFloat = kind === ValueKind.FLOAT32 || kind === ValueKind.FLOAT64;
    const value = isFloat ? NOT_FINITE.get(utf8Text(scanner.textBytes())) : undefined;
    if (value === undefined) throw misfit(scanner, field, start);
    return this.float(kind, value);
  }

  private number(scanner: JsonScanner, field: JsonField, number: JsonNumber, start: number): Written {
    const { kind, model } = field;
    if (kind === ValueKind.FLOAT32 || kind === ValueKind.FLOAT64) {
      const value = kind === ValueKind.FLOAT32 ? Math.fround(number.toDouble()) : number.toDouble();
      if (!Number.isFinite(value)) throw misfit(scanner, field, start);
      return this.float(kind, value);
    }
    const isWide = kind >= ValueKind.INT64 && kind <= ValueKind.UINT64;
    if (!number.toInteger(isWide ? 64 : 32, kind !== ValueKind.UINT32 && kind !== ValueKind.UINT64)) {
      throw misfit(scanner, field, start);
    }
    const { low, high } = number;
    if (model.enum?.closed && !model.enum.names.has(low)) return this.undeclared(field, String(low));
    if (kind === ValueKind.SINT32 || kind === ValueKind.SINT64) {
      return this.varint((low << 1) ^ (high >> 31), ((high << 1) | (low >>> 31)) ^ (high >> 31));
    }
    if (model.wireType === WireType.VARINT) return this.varint(low, high);
    this.out.fixed32(low);
    if (isWide) this.out.fixed32(high);
    return (low | high) === 0 ? Written.ZERO : Written.VALUE;
  }

  private undeclared({ model }: JsonField, shown: string): Written {
    if (this.allowUnknown) return Written.IGNORED;
    throw new JsonFault(`The enum ${(model.enum as EnumModel).typeName} has no value ${shown}.`);
  }

  /** Hex digits are valid base64 too, so an id of OpenTelemetry is told by its length. */
  private bytes(scanner: JsonScanner, field: JsonField, start: number): Written {
    const { text, textStart, textEnd } = scanner;
    const { idBytes } = field;
    const length = textEnd - textStart;
    let digits = length;
    while (digits > 0 && digits > length - 2 && text[textStart + digits - 1] === PAD) digits--;
    const size = Math.floor(0.75 * digits);
    if (idBytes > 0 && length > 0 && size !== idBytes) {
      const hex = length === 2 * idBytes ? this.decode("hex", scanner, idBytes) : null;
      if (hex) return this.delimited(hex, 0, idBytes);
      if (length === 2 * idBytes || /^[\da-f]+$/i.test(utf8Text(scanner.textBytes()))) {
        throw new JsonFault(`Expected an id of ${2 * idBytes} hex digits, found ${scanner.show(start)}.`);
      }
    }
    const decoded = digits % 4 === 1 ? null : this.decode("base64", scanner, size);
    if (!decoded) throw misfit(scanner, field, start);
    return this.delimited(decoded, 0, size);
  }

  /** A line may have spaces, quotes and a comment. Text that gives all its `size` has none. */
  private decode(framing: LineFraming, { text, textStart, textEnd }: JsonScanner, size: number): Uint8Array | null {
    if (this.decoders[framing].output.length < size) this.decoders[framing] = new LineDecoder(framing, 3 * size);
    const decoder = this.decoders[framing];
    decoder.length = 0;
    const isSound = textStart === textEnd || (decoder.decode(text, textStart, textEnd) && decoder.length === size);
    return isSound ? decoder.output : null;
  }

  private varint(low: number, high: number): Written {
    this.out.varint(low, high);
    return (low | high) === 0 ? Written.ZERO : Written.VALUE;
  }

  private float(kind: ValueKind, value: number): Written {
    if (kind === ValueKind.FLOAT32) this.out.float(value);
    else this.out.double(value);
    return Object.is(value, 0) ? Written.ZERO : Written.VALUE;
  }

  private delimited(bytes: Uint8Array, start: number, end: number): Written {
    this.out.varint(end - start).raw(bytes, start, end);
    return start === end ? Written.ZERO : Written.VALUE;
  }
}

export function expected(scanner: JsonScanner, what: string, start: number = scanner.at): JsonFault {
  return new JsonFault(`Expected ${what}, found ${scanner.show(start)}.`);
}

function misfit(scanner: JsonScanner, { model }: JsonField, start: number): JsonFault {
  const { type } = model;
  return expected(scanner, type === "bytes" ? "base64" : `${/^[ie]/.test(type) ? "an" : "a"} ${type}`, start);
}
