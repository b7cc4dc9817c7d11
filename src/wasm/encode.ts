import { type Callee, type Expr, eachInstruction, type Label, type ValueType } from "./code.ts";
import type { Func, ModuleBuilder } from "./module.ts";

const TYPE_CODES: Record<ValueType, number> = { i32: 0x7f, i64: 0x7e, f32: 0x7d, f64: 0x7c, v128: 0x7b };
const SECTION = { custom: 0, type: 1, import: 2, function: 3, export: 7, code: 10 } as const;
const MAGIC_AND_VERSION = [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
const FUNCTION_TYPE = 0x60;
const FUNCTION_KIND = 0;
/** The import descriptions of a memory and a table of functions, of any size. */
const UNLIMITED = { memory: [2, 0, 0], table: [1, 0x70, 0, 0] };
const FUNCTION_NAMES = 1;
const UNREACHABLE = 0x00;
const END = 0x0b;

/** Writes a module in the binary format. Each function gets a type of its own, under its own index. */
export function encodeModule(module: ModuleBuilder): Uint8Array<ArrayBuffer> {
  const out = new Encoder();
  const all = [...module.imports, ...module.functions];
  all.forEach((func, index) => {
    func.index = index;
  });
  const section = <T>(id: number, items: readonly T[], write: (item: T) => void): void =>
    out.sized(id, () => out.vector(items, write));

  out.bytes(MAGIC_AND_VERSION);
  section(SECTION.type, all, ({ params, result }) => {
    out.byte(FUNCTION_TYPE);
    out.vector(Object.values(params), (type) => out.byte(TYPE_CODES[type]));
    out.vector(result === "void" ? [] : [result], (type) => out.byte(TYPE_CODES[type]));
  });
  const state: (keyof typeof UNLIMITED)[] = module.importsTable ? ["memory", "table"] : ["memory"];
  section(SECTION.import, [...state, ...module.imports], (item) => {
    out.name("env");
    out.name(typeof item === "string" ? item : item.name);
    if (typeof item === "string") out.bytes(UNLIMITED[item]);
    else out.reference(item);
  });
  section(SECTION.function, module.functions, (func) => out.unsigned(func.index));
  section(SECTION.export, module.exports, (func) => {
    out.name(func.name);
    out.reference(func);
  });
  section(SECTION.code, module.functions, (func) => out.sized(null, () => out.body(func)));
  // Names make profiles readable.
  out.sized(SECTION.custom, () => {
    out.name("name");
    section(FUNCTION_NAMES, module.functions, (func) => {
      out.unsigned(func.index);
      out.name(func.name);
    });
  });
  return out.finish();
}

const utf8 = new TextEncoder();

class Encoder {
  #bytes = new Uint8Array(1 << 14);
  #length = 0;
  /** How many blocks are open. */
  #depth = 0;

  finish(): Uint8Array<ArrayBuffer> {
    return this.#bytes.subarray(0, this.#length);
  }

  byte(value: number): void {
    if (this.#length === this.#bytes.length) {
      const larger = new Uint8Array(this.#length * 4);
      larger.set(this.#bytes);
      this.#bytes = larger;
    }
    this.#bytes[this.#length++] = value;
  }

  bytes(values: ArrayLike<number>): void {
    for (let i = 0; i < values.length; i++) this.byte(values[i]);
  }

  unsigned(value: number): void {
    let rest = value;
    for (; rest >= 0x80; rest >>>= 7) this.byte((rest & 0x7f) | 0x80);
    this.byte(rest);
  }

  vector<T>(items: readonly T[], write: (item: T) => void): void {
    this.unsigned(items.length);
    for (const item of items) write(item);
  }

  name(text: string): void {
    const bytes = utf8.encode(text);
    this.unsigned(bytes.length);
    this.bytes(bytes);
  }

  reference(func: Func): void {
    this.byte(FUNCTION_KIND);
    this.unsigned(func.index);
  }

  /** Writes an optional id, then the contents behind their size, which is padded to five bytes and filled in last. */
  sized(id: number | null, contents: () => void): void {
    if (id !== null) this.byte(id);
    this.bytes([0x80, 0x80, 0x80, 0x80, 0]);
    const start = this.#length;
    contents();
    for (let i = 0; i < 5; i++) this.#bytes[start - 5 + i] |= ((this.#length - start) >>> (7 * i)) & 0x7f;
  }

  body(func: Func): void {
    this.vector(func.locals, (type) => this.bytes([1, TYPE_CODES[type]]));
    eachInstruction(func.body, (instruction) => this.#instruction(instruction));
    if (func.result !== "void") this.byte(UNREACHABLE);
    this.byte(END);
  }

  #signed(value: number | bigint): void {
    let rest = value;
    while (rest < -0x40 || rest >= 0x40) {
      this.byte((typeof rest === "number" ? rest & 0x7f : Number(rest & 0x7fn)) | 0x80);
      rest = typeof rest === "number" ? rest >> 7 : rest >> 7n;
    }
    this.byte(Number(rest) & 0x7f);
  }

  #instruction({ type, opcode, operands, immediate }: Expr): void {
    for (let i = 0; i < operands.length; i++) this.#instruction(operands[i]);
    this.bytes(opcode.bytes);
    switch (opcode.immediate) {
      case "none":
        break;
      case "index":
      case "lane":
        this.unsigned(immediate as number);
        break;
      case "signed":
        this.#signed(immediate as number | bigint);
        break;
      case "memory":
        this.byte(0); // No alignment is promised.
        this.unsigned(immediate as number);
        break;
      case "open":
        this.#depth++;
        if (immediate) (immediate as Label).depth = this.#depth;
        break;
      case "close":
        this.#depth--;
        break;
      case "label":
        this.unsigned(this.#depth - (immediate as Label).depth);
        break;
      case "labels":
        this.unsigned((immediate as Label[]).length - 1);
        for (const label of immediate as Label[]) this.unsigned(this.#depth - label.depth);
        break;
      case "function":
        this.unsigned((immediate as Callee).index);
        break;
      case "type":
        this.unsigned((immediate as Callee).index);
        this.byte(0); // The only table.
        break;
      case "bytes":
        this.bytes(immediate as number[]);
        break;
      case "float":
        this.bytes(new Uint8Array((type === "f32" ? Float32Array : Float64Array).of(immediate as number).buffer));
        break;
    }
  }
}
