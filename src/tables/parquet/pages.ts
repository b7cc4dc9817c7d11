/** Reads a column chunk a page at a time. */
import type { Column } from "../../columns/types.ts";
import { crc32 } from "../../compression/checksum-module.ts";
import { Fault } from "../../formats/fault.ts";
import { Data, DataV2, Encoding, Page, PageCodec, PageType } from "../../formats/parquet/ids.ts";
import { readStruct, type ThriftValue } from "../../formats/parquet/thrift.ts";
import { NO_BYTES, uint32LE } from "../../framing/bytes.ts";
import { MAX_RECORD_BYTES } from "../../limits.ts";
import { readAt, type Seekable } from "../byte-cursor.ts";
import { faultOf } from "../typed.ts";
import type { PageCodecs } from "./codecs.ts";
import { type ColumnChunk, countAt, required } from "./footer.ts";
import { PageCursor, readRuns } from "./packed.ts";
import type { Leaf } from "./schema.ts";
import { type PageValues, readValues } from "./values.ts";

/** For each entry, its levels. Those that can only be 0 are `null`. */
export interface Levels {
  readonly count: number;
  readonly repetitions: Uint8Array | null;
  readonly definitions: Uint8Array | null;
}

export interface DataPage extends Levels {
  readonly entries: Column;
  /** For each entry its row in `entries`, or -1 if it has no value. */
  readonly picks: Int32Array;
  /** The uncompressed size of the page and its dictionary. */
  readonly size: number;
}

/** A few bytes can claim any number. This is the most rows that pyarrow puts in a row group. */
const MAX_PAGE_VALUES = 2 ** 26;
const WINDOW_BYTES = 2 ** 16;
/** Few headers are longer, but their statistics can hold whole values. */
const USUAL_HEADER_BYTES = 2 ** 10;
const MAX_HEADER_BYTES = 2 ** 24;

export class PageReader {
  readonly #file: Seekable;
  readonly #codecs: PageCodecs;
  readonly #node: Leaf;
  readonly #chunk: ColumnChunk;
  #position: number;
  /** The bytes from there on that have been read. */
  #window = NO_BYTES;
  #valuesLeft: number;
  #dictionary: PageValues | undefined;
  #dictionarySize = 0;

  constructor(file: Seekable, codecs: PageCodecs, node: Leaf, chunk: ColumnChunk) {
    [this.#file, this.#codecs, this.#node, this.#chunk] = [file, codecs, node, chunk];
    this.#position = chunk.start;
    this.#valuesLeft = chunk.numValues;
  }

  get isDone(): boolean {
    return this.#valuesLeft === 0;
  }

  /** The next page that has entries, or `null` after the last. */
  async next(): Promise<DataPage | null> {
    while (!this.isDone) {
      const offset = this.#position;
      if (offset >= this.#chunk.end) throw new Fault("its chunk ends before its last value");
      try {
        const page = await this.#read();
        if (page && page.count > 0) return page;
      } catch (error) {
        throw new Fault(`the page at byte ${offset} is bad: ${faultOf(error)}`);
      }
    }
    return null;
  }

  async #read(): Promise<DataPage | undefined> {
    const { parts, end: headerBytes } = await this.#header();
    const [type, size, stored] = [Page.TYPE, Page.UNCOMPRESSED_SIZE, Page.COMPRESSED_SIZE].map((id) =>
      countAt(parts, id),
    );
    const end = headerBytes + stored;
    if (this.#position + end > this.#chunk.end) throw new Fault("it runs past the end of its chunk");
    if (size > MAX_RECORD_BYTES) throw new Fault(`it has ${size} bytes, and the limit is 1 GiB`);
    await this.#fetch(end);
    const body = this.#window.subarray(headerBytes, end);
    this.#window = this.#window.subarray(end);
    this.#position += end;
    if (parts[Page.CRC] && crc32(body) !== parts[Page.CRC].integer >>> 0) throw new Fault("its checksum is wrong");
    if (type === PageType.DATA_V2) return this.#readVersion2(required(parts, Page.DATA_V2_HEADER).parts, body, size);
    if (type !== PageType.DATA && type !== PageType.DICTIONARY) return undefined;
    const input = new PageCursor(await this.#codecs.expand(this.#chunk.codec, body, size));
    if (type === PageType.DATA) return this.#readVersion1(required(parts, Page.DATA_HEADER).parts, input);
    const header = required(parts, Page.DICTIONARY_HEADER).parts;
    const isPlain = countAt(header, Data.ENCODING) <= Encoding.PLAIN_DICTIONARY;
    if (this.#dictionary || !isPlain) throw new Fault("it is a second dictionary, or is not plain");
    this.#dictionary = readValues(this.#node, Encoding.PLAIN, input, countAt(header, Data.NUM_VALUES));
    this.#dictionarySize = input.bytes.length;
    return undefined;
  }

  /** A header does not say how long it is. */
  async #header(): Promise<ThriftValue> {
    const most = Math.min(this.#chunk.end - this.#position, MAX_HEADER_BYTES);
    for (let length = USUAL_HEADER_BYTES; ; length = 16 * this.#window.length) {
      await this.#fetch(Math.min(length, most));
      try {
        return readStruct(this.#window, 2);
      } catch (error) {
        if (this.#window.length >= most) throw error;
      }
    }
  }

  async #fetch(length: number): Promise<void> {
    if (length <= this.#window.length) return;
    const wanted = Math.min(Math.max(length + USUAL_HEADER_BYTES, WINDOW_BYTES), this.#chunk.end - this.#position);
    this.#window = await readAt(this.#file, this.#position, wanted);
  }

  #readVersion1(header: readonly ThriftValue[], input: PageCursor): DataPage {
    const levels = (most: number, encodingId: number): Uint8Array => {
      if (most === 0) return NO_BYTES;
      if (countAt(header, encodingId) !== Encoding.RLE) throw new Fault("its levels have an encoding that is not read");
      return input.take(uint32LE(input.bytes, input.claim(4)));
    };
    const repetitions = levels(this.#node.repetition, Data.REPETITION_ENCODING);
    const definitions = levels(this.#node.definition, Data.DEFINITION_ENCODING);
    return this.#decode(
      countAt(header, Data.NUM_VALUES),
      repetitions,
      definitions,
      countAt(header, Data.ENCODING),
      input,
    );
  }

  /** Its levels are never compressed. */
  async #readVersion2(header: readonly ThriftValue[], body: Uint8Array, size: number): Promise<DataPage> {
    const stored = new PageCursor(body);
    const [repetitions, definitions] = [DataV2.REPETITION_BYTES, DataV2.DEFINITION_BYTES].map((id) =>
      stored.take(countAt(header, id)),
    );
    const codec = header[DataV2.IS_COMPRESSED]?.integer === 0 ? PageCodec.UNCOMPRESSED : this.#chunk.codec;
    const valueBytes = Math.max(0, size - stored.at);
    const input = new PageCursor(await this.#codecs.expand(codec, stored.take(), valueBytes));
    return this.#decode(
      countAt(header, DataV2.NUM_VALUES),
      repetitions,
      definitions,
      countAt(header, DataV2.ENCODING),
      input,
    );
  }

  #decode(count: number, repeated: Uint8Array, defined: Uint8Array, encoding: number, input: PageCursor): DataPage {
    if (count > this.#valuesLeft) throw new Fault("it has more values than its chunk");
    if (count > MAX_PAGE_VALUES) throw new Fault(`it has ${count} values, and the limit is ${MAX_PAGE_VALUES}`);
    this.#valuesLeft -= count;
    const { repetition, definition } = this.#node;
    const [repetitions, definitions] = [
      readLevels(repeated, count, repetition),
      readLevels(defined, count, definition),
    ];
    if (repetitions) countLevel(repetitions, repetition);
    const present = definitions ? countLevel(definitions, definition) : count;
    const { entries, picks } = readValues(this.#node, encoding, input, present, this.#dictionary);
    const all = definitions && present < count ? spread(picks, definitions, definition) : picks;
    return { count, repetitions, definitions, entries, picks: all, size: input.bytes.length + this.#dictionarySize };
  }
}

function readLevels(bytes: Uint8Array, count: number, most: number): Uint8Array | null {
  return most === 0 ? null : readRuns(new PageCursor(bytes), 32 - Math.clz32(most), new Uint8Array(count));
}

/** How many levels are the greatest that there may be. */
function countLevel(levels: Uint8Array, most: number): number {
  let count = 0;
  for (let at = 0; at < levels.length; at++) {
    if (levels[at] === most) count++;
    else if (levels[at] > most) throw new Fault("a level is out of range");
  }
  return count;
}

function spread(picks: Int32Array, definitions: Uint8Array, most: number): Int32Array {
  const all = new Int32Array(definitions.length);
  for (let at = 0, next = 0; at < all.length; at++) all[at] = definitions[at] === most ? picks[next++] : -1;
  return all;
}
