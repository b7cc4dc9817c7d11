/** The text of one column while it is written, in the memory of the routines that spell values. */
import { WirecolError } from "../errors.ts";
import { MAX_BATCH_BYTES } from "../limits.ts";
import { compileModule, growMemory, instantiate, newMemory, PAGE_BYTES } from "../wasm/host.ts";
import { OVERRUN_BYTES, SpellerAddress, type SpellerRoutines } from "./memory-map.ts";
import { spellerProgram } from "./program.ts";

/**
 * The most that the first memory may hold, which is all that it reserves where addresses are limited. More text moves
 * to a larger one, which is not reused, since WebAssembly memory cannot shrink.
 */
const MAX_KEPT_BYTES = 64 * 2 ** 20;
/** Growing text is charged for after each so many bytes. */
const CHARGE_STEP = 2 ** 18;

const encoder = new TextEncoder();

/** Told of bytes of text, so that it can refuse them by throwing. */
export type Charge = (bytes: number) => void;

/** Text that is written many times, encoded once. Eight bytes of UTF-8 never make a NaN, so a float keeps their bits. */
export interface Literal {
  readonly words: Float64Array;
  readonly length: number;
}

export function literal(text: string): Literal {
  const bytes = encoder.encode(text);
  const words = new Float64Array(Math.ceil(bytes.length / 8));
  new Uint8Array(words.buffer).set(bytes);
  return { words, length: bytes.length };
}

interface LoadedProgram {
  readonly module: WebAssembly.Module;
  readonly tables: Uint8Array;
}

let program: LoadedProgram | undefined;
let current: TextBuffer | undefined;

function loadProgram(): LoadedProgram {
  if (!program) {
    const { code, tables } = spellerProgram();
    program = { module: compileModule(code), tables };
  }
  return program;
}

/** This thread's buffer. */
export function textBuffer(): TextBuffer {
  current ??= new TextBuffer();
  return current;
}

/** Lends `write` the empty buffer. It may spell single values meanwhile, but no other column. */
export function withTextBuffer<Result>(charge: Charge, write: (text: TextBuffer) => Result): Result {
  const text = textBuffer();
  try {
    text.reset(charge);
    return write(text);
  } finally {
    text.reset(null);
    if (text.bytes.length > MAX_KEPT_BYTES) current = undefined;
  }
}

/** First `load` the data that routines will read, and then write. The hot members use `private`, which V8 reads faster. */
export class TextBuffer {
  /** These two are replaced whenever room is made. `bytes` is all of the memory. */
  routines: SpellerRoutines;
  bytes: Uint8Array<ArrayBuffer>;
  /** The addresses at which the text starts and ends. */
  origin = 0;
  out = 0;
  private view: DataView;
  /** Text that ends by this address needs neither more memory nor a charge. */
  private limit = 0;
  #maxBytes = MAX_KEPT_BYTES;
  #memory = newMemory(PAGE_BYTES, MAX_KEPT_BYTES);
  #charge: Charge | null = null;
  #charged = 0;

  constructor() {
    this.routines = instantiate(loadProgram().module, { memory: this.#memory });
    this.bytes = new Uint8Array(this.#memory.buffer);
    this.view = new DataView(this.#memory.buffer);
    this.bytes.set(loadProgram().tables);
  }

  reset(charge: Charge | null): void {
    this.origin = this.out = this.limit = SpellerAddress.column;
    this.#charge = charge;
    this.#charged = 0;
  }

  /** Sets bytes aside before the text, and gives their address. */
  allocate(size: number): number {
    const address = this.origin;
    this.reserve(size + 8);
    this.origin = this.out = (address + size + 7) & ~7;
    return address;
  }

  /** Copies data to where the routines can read it, and gives its address. */
  load({ buffer, byteOffset, byteLength }: ArrayBufferView, size: number = byteLength): number {
    const address = this.allocate(size);
    this.bytes.set(new Uint8Array(buffer, byteOffset, size), address);
    return address;
  }

  /** Afterwards so many bytes can be written. */
  reserve(size: number): void {
    if (size > this.limit - this.out) this.#extend(size);
  }

  putByte(byte: number): void {
    this.reserve(1);
    this.bytes[this.out++] = byte;
  }

  put({ words, length }: Literal): void {
    this.reserve(length);
    const { view, out } = this;
    for (let word = 0; 8 * word < length; word++) view.setFloat64(out + 8 * word, words[word], true);
    this.out = out + length;
  }

  /** Writes loaded bytes as they are. */
  putLoaded(at: number, end: number): void {
    this.reserve(end - at);
    this.bytes.copyWithin(this.out, at, end);
    this.out += end - at;
  }

  /** For the rare values that JavaScript spells. */
  putString(text: string): void {
    const bytes = encoder.encode(text);
    this.reserve(bytes.length);
    this.bytes.set(bytes, this.out);
    this.out += bytes.length;
  }

  /** A copy of the text. */
  finish(): Uint8Array {
    this.#chargeText();
    // Unlike `slice`, the constructor does not first fill the new buffer with zeros.
    return new Uint8Array(this.bytes.subarray(this.origin, this.out));
  }

  #extend(size: number): void {
    const needed = this.out + size;
    if (needed > MAX_BATCH_BYTES - CHARGE_STEP - OVERRUN_BYTES) {
      const remedy = "Select smaller fields, or write them as they are to Arrow or Parquet.";
      throw new WirecolError("limit", `A column and its text would take more than 2 GiB. ${remedy}`);
    }
    this.#chargeText();
    const limit = (needed + CHARGE_STEP) | 0;
    if (limit + OVERRUN_BYTES > this.bytes.length) this.#grow(limit + OVERRUN_BYTES);
    this.limit = limit;
  }

  #grow(size: number): void {
    if (size > this.#maxBytes) {
      this.#maxBytes = Math.min(4 * size, MAX_BATCH_BYTES);
      this.#memory = newMemory(size, this.#maxBytes);
      this.routines = instantiate(loadProgram().module, { memory: this.#memory });
      new Uint8Array(this.#memory.buffer).set(this.bytes.subarray(0, this.out));
    } else {
      // Each growth is slow, and pages that are not yet written cost nothing.
      growMemory(this.#memory, Math.max(size, Math.min(2 * this.bytes.length, this.#maxBytes)));
    }
    this.bytes = new Uint8Array(this.#memory.buffer);
    this.view = new DataView(this.#memory.buffer);
  }

  #chargeText(): void {
    const more = this.out - this.origin - this.#charged;
    if (more <= 0) return;
    this.#charged += more;
    this.#charge?.(more);
  }
}
