/** Reads an MCAP file from its start to its end, with no use of its indexes. */
import type { IHasher } from "hash-wasm";
import { concatBytes } from "../../bytes.ts";
import { isBadEnd } from "../../compression/codec.ts";
import { WirecolError } from "../../errors.ts";
import { Fault } from "../../formats/fault.ts";
import { NO_BYTES } from "../../framing/bytes.ts";
import type { ByteStream } from "../../framing/types.ts";
import { MAX_RECORD_BYTES } from "../../limits.ts";
import { ByteCursor, CutOff } from "../../tables/byte-cursor.ts";
import type { Catalog } from "./catalog.ts";
import { ChunkReader, holds } from "./chunk.ts";
import { MessageRun } from "./message-run.ts";
import { endOfRecord, FOOTER_BYTES, HEADER_BYTES, isMagic, MAGIC, MESSAGE_FIELD_BYTES, Op } from "./records.ts";

const SKIP_BYTES = 2 ** 20;
const READ_OPS: ReadonlySet<number> = new Set(Object.values(Op));

export interface ScanOptions {
  readonly catalog: Catalog;
  readonly runBytes: number;
  /** One for the section that is being read, and one for chunks. */
  readonly hashers: readonly [IHasher, IHasher];
  /** Called when the first chunk is lost, to find elsewhere the channels that it may have defined. */
  recover?(): Promise<void>;
}

export class Scan {
  readonly #cursor: ByteCursor;
  readonly #options: ScanOptions;
  readonly #crc: IHasher;
  readonly #chunks: ChunkReader;
  #run = new MessageRun();
  /** What has been read and not yet taken. It starts with a record. */
  #held = NO_BYTES;
  #offset = 0;
  #isPastData = false;
  /** Damage that has been reported also spoils the checksum of its section. */
  #isDamaged = false;
  #recover: ScanOptions["recover"];

  constructor(bytes: ByteStream, options: ScanOptions) {
    this.#cursor = new ByteCursor(bytes);
    this.#options = options;
    this.#crc = options.hashers[0].init();
    this.#chunks = new ChunkReader(options.hashers[1]);
    this.#recover = options.recover;
  }

  async *runs(): AsyncGenerator<MessageRun> {
    const start = await this.#cursor.rest(MAGIC.length);
    if (!isMagic(start.subarray(0, MAGIC.length))) throw new WirecolError("data", "It is no MCAP file of version 0.");
    this.#held = start;
    this.#take(MAGIC.length);
    try {
      yield* this.#records();
    } catch (error) {
      if (!(error instanceof Fault) && !isBadEnd(error)) {
        if (!this.#run.isEmpty) yield this.#run;
        throw error;
      }
      const where = `at byte ${this.#offset} of the file`;
      const cut = this.#held.length > 0 ? `inside the record ${where}` : `${where}, before its footer`;
      if (error instanceof CutOff) this.#addBad(`The MCAP file is cut off ${cut}.`, this.#held);
      else if (error instanceof WirecolError) this.#addBad(error.reason, this.#held);
      else
        this.#addBad(
          `The MCAP record ${where} is damaged, and nothing after it is read: ${error.message}.`,
          this.#held,
        );
    }
    if (!this.#run.isEmpty) yield this.#run;
  }

  async *#records(): AsyncGenerator<MessageRun> {
    for (;;) {
      // Outside chunks records can be many, so all that are at hand are taken together.
      const plain = endOfPlainRecords(this.#held);
      const offset = this.#offset;
      if (plain > 0) {
        yield* this.#messages(this.#take(plain), (at) => `at byte ${offset + at} of the file`);
        continue;
      }
      while (this.#held.length < HEADER_BYTES) {
        if (await this.#cursor.isAtEnd()) throw new CutOff();
        this.#held = concatBytes([this.#held, await this.#cursor.rest(0)]);
      }
      const [op, length] = [this.#held[0], endOfRecord(this.#held, 0)];
      if (op === 0) throw new Fault("its opcode is 0");
      if (!READ_OPS.has(op)) {
        await this.#skip(length);
        continue;
      }
      if (length > MAX_RECORD_BYTES) throw new Fault(`it claims ${length} bytes, and the limit is ${MAX_RECORD_BYTES}`);
      await this.#hold(length);
      if (op === Op.FOOTER) return await this.#footer(length);
      if (op === Op.DATA_END) this.#dataEnd(length);
      if (op === Op.CHUNK) yield* this.#chunk(this.#take(length).subarray(HEADER_BYTES), offset);
    }
  }

  async *#chunk(content: Uint8Array, offset: number): AsyncGenerator<MessageRun> {
    const where = `chunk at byte ${offset} of the file`;
    let records = NO_BYTES;
    try {
      records = await this.#chunks.open(content);
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      this.#addBad(`The MCAP ${where} is damaged: ${error.message}.`, content);
      await this.#recover?.();
      this.#recover = undefined;
    }
    yield* this.#messages(records, () => `in the ${where}`);
  }

  /** `data` holds whole records. */
  *#messages(data: Uint8Array, placeOf: (at: number) => string): Generator<MessageRun> {
    for (let at = 0; ; ) {
      at = this.#fill(data, at, placeOf);
      if (this.#run.size < this.#options.runBytes) return;
      yield this.#run;
      // A file that has filled one run will likely fill the next.
      this.#run = new MessageRun(this.#options.runBytes);
    }
  }

  /** Adds records to the run until it is full, and returns where it stopped. */
  #fill(data: Uint8Array, from: number, placeOf: (at: number) => string): number {
    const { catalog, runBytes } = this.#options;
    const run = this.#run;
    let at = from;
    for (let end = at; at < data.length && run.size < runBytes; at = end) {
      const start = at + HEADER_BYTES;
      end = endOfRecord(data, at);
      if (data[at] !== Op.MESSAGE) {
        this.#define(data, at, end, placeOf);
        continue;
      }
      const isWhole = end - start >= MESSAGE_FIELD_BYTES;
      const channel = isWhole ? catalog.channels.get(data[start] | (data[start + 1] << 8)) : undefined;
      if (channel) {
        channel.messages++;
        if (channel.isWanted) run.add(data, start, end, channel.topic);
        else run.addOther(end - start - MESSAGE_FIELD_BYTES);
      } else {
        const fault = isWhole ? "is on a channel that no earlier record defines" : "is too short for its fields";
        this.#addBad(`The MCAP message ${placeOf(at)} ${fault}.`, data.subarray(start, end));
      }
    }
    return at;
  }

  #define(data: Uint8Array, at: number, end: number, placeOf: (at: number) => string): void {
    const record = data.subarray(at, end);
    try {
      this.#options.catalog.define(record[0], record.subarray(HEADER_BYTES));
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      this.#addBad(`The MCAP record ${placeOf(at)} is damaged: ${error.message}.`, record);
    }
  }

  #dataEnd(length: number): void {
    if (length < HEADER_BYTES + 4) throw new Fault("it is too short for its fields");
    if (!this.#isDamaged && !holds(this.#held.subarray(HEADER_BYTES, HEADER_BYTES + 4), this.#crc)) {
      const reason = `The MCAP data, up to byte ${this.#offset} of the file, does not match its checksum. Any of its rows may be wrong.`;
      this.#addBad(reason, NO_BYTES);
    }
    // A hasher that has given its digest must be started again before it takes anything.
    this.#crc.init();
    this.#take(length);
    this.#crc.init();
    [this.#isPastData, this.#isDamaged] = [true, false];
  }

  async #footer(length: number): Promise<void> {
    if (length !== FOOTER_BYTES) throw new Fault(`a footer has ${FOOTER_BYTES} bytes, and it has ${length}`);
    await this.#hold(FOOTER_BYTES + MAGIC.length);
    const [checksum, ending] = [this.#held.subarray(length - 4, length), this.#held.subarray(length)];
    if (!isMagic(ending.subarray(0, MAGIC.length))) throw new Fault("it is a footer that no signature follows");
    this.#take(length - 4);
    if (this.#isPastData && !this.#isDamaged && !holds(checksum, this.#crc)) {
      this.#addBad("The summary of the MCAP file does not match its checksum.", NO_BYTES);
    }
    const more = ending.subarray(MAGIC.length);
    if (more.length > 0 || !(await this.#cursor.isAtEnd())) {
      this.#addBad(`Other bytes follow the end of the MCAP file, at byte ${this.#offset + 4 + MAGIC.length}.`, more);
    }
  }

  async #hold(length: number): Promise<void> {
    const missing = length - this.#held.length;
    if (missing > 0) this.#held = concatBytes([this.#held, await this.#cursor.take(missing)]);
  }

  /** Passes over a record of any size, such as an attachment. */
  async #skip(length: number): Promise<void> {
    if (length <= this.#held.length) return void this.#take(length);
    this.#crc.update(this.#held);
    for (let left = length - this.#held.length; left > 0; left -= SKIP_BYTES) {
      this.#crc.update(await this.#cursor.take(Math.min(left, SKIP_BYTES)));
    }
    [this.#held, this.#offset] = [NO_BYTES, this.#offset + length];
  }

  #take(length: number): Uint8Array {
    const taken = this.#held.subarray(0, length);
    this.#crc.update(taken);
    [this.#held, this.#offset] = [this.#held.subarray(length), this.#offset + length];
    return taken;
  }

  #addBad(reason: string, bytes: Uint8Array): void {
    this.#isDamaged = true;
    this.#run.addBad(reason, bytes);
  }
}

/** How far the data holds whole records that could as well be in a chunk, or that are passed over. */
function endOfPlainRecords(data: Uint8Array): number {
  for (let at = 0; ; ) {
    const [op, end] = [data[at], endOfRecord(data, at)];
    if (end > data.length || op === 0 || op === Op.CHUNK || op === Op.DATA_END || op === Op.FOOTER) return at;
    at = end;
  }
}
