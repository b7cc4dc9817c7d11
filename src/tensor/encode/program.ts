/** The WebAssembly that writes records: one program for all schemas, driven by a table of fields. */
import { type Expr, type I32, Label, type Local, type Statement } from "../../wasm/code.ts";
import { br, brIf, brTable, forRange, increment, loop, sections, when } from "../../wasm/control.ts";
import { ModuleBuilder, type NewLocal } from "../../wasm/module.ts";
import { i32, i64, memory } from "../../wasm/numeric.ts";
import { v128 } from "../../wasm/simd.ts";

/** How one value is written. */
export const FORMS = [
  "int32",
  "uint32",
  "sint32",
  "int64",
  "sint64",
  "bool",
  "fixed32",
  "fixed64",
  "bytes",
  "group",
] as const;
export type Form = (typeof FORMS)[number];

/** Byte offsets in a field's entry of the table, which starts at address 0. */
export const ENTRY = {
  /** Twice the index in `FORMS`, plus one if packed. */
  routine: 0,
  tagSize: 4,
  /** As it is written, in up to eight bytes. */
  tag: 8,
  /** The address of the field's size in the first row. */
  size: 16,
  /** The address of the first row's values; for strings, of its offsets. */
  values: 20,
  rowBytes: 24,
  /** What to add to a string's offset to get its address. */
  text: 28,
} as const;
export const ENTRY_BYTES = 32;

/** Loads and stores may pass the end of their data by this much. */
export const OVERRUN_BYTES = 32;

/** Writes `rows` records from `out` on, and where each ends to `ends`. Sizes and room were checked beforehand. */
export type WriteRecords = (tableEnd: number, rows: number, sizesRowBytes: number, ends: number, out: number) => void;

/** Above this many bytes, `memory.copy` beats a vector loop. */
const LOOP_BYTES = 512;

export function buildProgram(): ModuleBuilder {
  const module = new ModuleBuilder();
  const params = { tableEnd: "i32", rows: "i32", sizesRowBytes: "i32", ends: "i32", out: "i32" } as const;
  const write = module.func("write", params, "void", ({ tableEnd, rows, sizesRowBytes, ends, out }, local) => {
    const row = local("i32");
    const emitter = new FieldEmitter(out, local);
    return forRange(row, 0, rows, 1, [
      forRange(emitter.entry, 0, tableEnd, ENTRY_BYTES, emitter.field(row, sizesRowBytes)),
      i32.store(i32.add(ends, i32.shl(row, 2)), out),
    ]);
  });
  module.export(write);
  return module;
}

/** The bytes that one value takes in its tensor; for a string, its offset. */
export function widthOf(form: Form): number {
  if (form === "bool") return 1;
  return form.endsWith("64") ? 8 : 4;
}

class FieldEmitter {
  readonly entry: Local<"i32">;
  readonly #out: Local<"i32">;
  readonly #count: Local<"i32">;
  readonly #from: Local<"i32">;
  readonly #start: Local<"i32">;
  readonly #length: Local<"i32">;
  readonly #index: Local<"i32">;
  readonly #value: Local<"i64">;
  readonly #bits: Local<"i64">;

  constructor(out: Local<"i32">, local: NewLocal) {
    this.#out = out;
    this.entry = local("i32");
    this.#count = local("i32");
    this.#from = local("i32");
    this.#start = local("i32");
    this.#length = local("i32");
    this.#index = local("i32");
    this.#value = local("i64");
    this.#bits = local("i64");
  }

  /** One field of one row. */
  field(row: I32, sizesRowBytes: I32): Statement {
    const done = new Label();
    const routines = FORMS.flatMap((form) => [this.#unpacked(form), this.#packed(form)]);
    const labelled = routines.map((routine) => [new Label(), [routine, br(done)]] as const);
    const head = [
      brIf(done, i32.eqz(this.#count.tee(i32.load(i32.add(this.#get("size"), i32.mul(row, sizesRowBytes)))))),
      this.#from.set(i32.add(this.#get("values"), i32.mul(row, this.#get("rowBytes")))),
      brTable(
        this.#get("routine"),
        labelled.map(([label]) => label),
        done,
      ),
    ];
    return sections(head, [...labelled, [done, false]]);
  }

  #get(part: keyof typeof ENTRY): Expr<"i32"> {
    return i32.load(this.entry, ENTRY[part]);
  }

  #unpacked(form: Form): Statement {
    return this.#each(form, [this.#tag(0), this.#single(form)]);
  }

  #packed(form: Form): Statement {
    if (form === "bytes" || form === "group") return false;
    const [out, start, length, size] = [this.#out, this.#start, this.#length, this.#index];
    if (form === "fixed32" || form === "fixed64") {
      const bytes = length.tee(i32.mul(this.#count, widthOf(form)));
      return [this.#tag(0), this.#varint(i64.extendU(bytes)), this.#copy(this.#from)];
    }
    // The gap for the length is a guess, at two bytes a value. The run is moved if it was wrong.
    const gap = length;
    const payload = i32.sub(i32.sub(out, start), gap);
    return [
      this.#tag(0),
      start.set(out),
      increment(out, gap.tee(varintSize(i64.extendU(i32.shl(this.#count, 1))))),
      this.#each(form, this.#single(form)),
      size.set(varintSize(this.#value.tee(i64.extendU(payload)))),
      when(i32.ne(size, gap), [
        memory.copy(i32.add(start, size), i32.add(start, gap), payload),
        increment(out, i32.sub(size, gap)),
      ]),
      this.#exactVarint(start),
    ];
  }

  /** Runs `body` for each value, of which there is at least one. */
  #each(form: Form, body: Statement): Statement {
    const count = this.#count;
    return loop((again) => [body, increment(this.#from, widthOf(form)), brIf(again, count.tee(i32.sub(count, 1)))]);
  }

  /** A group's end tag is its start tag plus one. */
  #tag(plus: 0 | 1): Statement {
    const tag = i64.add(i64.load(this.entry, ENTRY.tag), plus);
    return [i64.store(this.#out, tag), increment(this.#out, this.#get("tagSize"))];
  }

  #single(form: Form): Statement {
    const [out, from, value, length] = [this.#out, this.#from, this.#value, this.#length];
    switch (form) {
      case "int32":
        return this.#varint(i64.load32S(from));
      case "uint32":
        return this.#varint(i64.load32U(from));
      case "int64":
        return this.#varint(i64.load(from));
      case "sint32":
      case "sint64": {
        const signed = value.tee(form === "sint32" ? i64.load32S(from) : i64.load(from));
        return this.#varint(i64.xor(i64.shl(signed, 1), i64.shrS(value, 63)));
      }
      case "bool":
        return [i32.store8(out, i32.ne(i32.load8U(from), 0)), increment(out)];
      case "fixed32":
      case "fixed64":
        return [i64.store(out, i64.load(from)), increment(out, widthOf(form))];
      case "bytes":
      case "group":
        return [
          length.set(i32.sub(i32.load(from, 4), i32.load(from))),
          form === "bytes" && this.#varint(i64.extendU(length)),
          this.#start.set(i32.add(this.#get("text"), i32.load(from))),
          this.#copy(this.#start),
          form === "group" && this.#tag(1),
        ];
    }
  }

  /** Appends `length` bytes. */
  #copy(source: Local<"i32">): Statement {
    const [out, length, index] = [this.#out, this.#length, this.#index];
    const move = (offset: number): Statement =>
      v128.store(i32.add(out, index), v128.load(i32.add(source, index), offset), offset);
    const vectors = forRange(index, 0, length, 32, [move(0), move(16)]);
    return [when(i32.gtU(length, LOOP_BYTES), memory.copy(out, source, length), vectors), increment(out, length)];
  }

  /** One store, with no branch on the size below nine bytes: real data makes that hard to predict. */
  #varint(given: Expr<"i64">): Statement {
    const [out, value, bits, size] = [this.#out, this.#value, this.#bits, this.#index];
    const split = (low: bigint, shift: number, high: bigint): Statement =>
      bits.set(i64.or(i64.and(bits, low), i64.and(i64.shl(bits, shift), high)));
    const continued = i64.shrU(0x80808080808080n, i64.extendU(i32.sub(64, i32.shl(size, 3))));
    return [
      size.set(varintSize(bits.tee(value.tee(given)))),
      // Three halvings give each seven of the low 56 bits a byte.
      split(0xfffffffn, 4, 0x0fffffff00000000n),
      split(0x00003fff00003fffn, 2, 0x3fff00003fff0000n),
      split(0x007f007f007f007fn, 1, 0x7f007f007f007f00n),
      when(i32.leU(size, 8), i64.store(out, i64.or(bits, continued)), [
        i64.store(out, i64.or(bits, 0x8080808080808080n)),
        // Bit 63 is the ninth byte's continuation bit, and the tenth byte can only be 1.
        i32.store16(out, i32.or(i32.wrap(i64.shrU(value, 56)), 0x100), 8),
      ]),
      increment(out, size),
    ];
  }

  /** Writes `value` a byte at a time, leaving what follows it alone. */
  #exactVarint(at: Local<"i32">): Statement {
    const value = this.#value;
    return loop((again) => [
      i32.store8(at, i32.or(i32.wrap(value), i32.shl(i64.gtU(value, 0x7f), 7))),
      increment(at),
      brIf(again, i64.ne(value.tee(i64.shrU(value, 7)), 0)),
    ]);
  }
}

/** Multiplying by 37/256 divides by seven, up to 70. */
function varintSize(value: Expr<"i64">): Expr<"i32"> {
  return i32.shrU(i32.mul(i32.sub(70, i32.wrap(i64.clz(i64.or(value, 1)))), 37), 8);
}
