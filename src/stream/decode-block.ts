import { Batch, type RecordError } from "../columns/batch.ts";
import type { Column, Field } from "../columns/types.ts";
import { type DecodedRun, decodeRun, type RowSlice } from "../decoder/run.ts";
import type { Decoder } from "../decoder/types.ts";
import { WirecolError } from "../errors.ts";
import { checkCount } from "../framing/blocks.ts";
import type { Block } from "../framing/types.ts";
import { BlockMessages } from "./block-messages.ts";
import { schemaIdColumn, sourceBytesPerRow, sourceColumns, streamFields } from "./source-columns.ts";
import type { Counts, Decoded, DecodeOptions, Reject } from "./types.ts";

const DEFAULT_BATCH_BYTES = 2 ** 25;
const DEFAULT_BATCH_ROWS = 2 ** 16;

/**
 * Decodes a block into one or more batches. It keeps no state between blocks, so any thread can run it. When failing,
 * the rows before a bad record come first, so that they do not depend on where blocks happen to end.
 */
export function* decodeBlock(block: Block, decoder: Decoder, options: DecodeOptions = {}): Generator<Decoded> {
  const { onError = decoder.options.onError ?? "fail", batchBytes = DEFAULT_BATCH_BYTES } = options;
  checkCount("batchBytes", options.batchBytes);
  checkCount("batchRows", options.batchRows);
  const messages = new BlockMessages(block, options.confluent ? decoder.message : undefined);
  const { spans, unreadable } = messages;
  const parts = new PartWrapper(block, messages, streamFields(decoder, options), options);
  const sourceRows = options.withSource ? Math.ceil(batchBytes / sourceBytesPerRow(block)) : Infinity;
  const batchRows = Math.min(options.batchRows ?? DEFAULT_BATCH_ROWS, sourceRows);

  const decode = (from: number, to: number): DecodedRun => {
    const records = { data: spans.data, starts: spans.starts.subarray(from, to), ends: spans.ends.subarray(from, to) };
    const firstIndex = block.firstRecord + messages.indexOf(from);
    const elements = block.elements && { firstIndex, context: block.elements.context };
    return decodeRun(decoder, records, {
      maxBytes: batchBytes,
      stopAtError: onError !== "skip",
      strictWireTypes: false,
      elements,
    });
  };

  const fatal = onError === "skip" ? undefined : unreadable.at(0);
  let count = 0;
  if (!fatal) count = spans.starts.length;
  else while (messages.indexOf(count) < fatal.index) count++;
  let from = 0;
  do {
    let to = Math.min(from + batchRows, count);
    // The decoder numbers elements in a row, so a batch of them stops at a gap.
    if (block.elements && unreadable.length > 0) to = endOfRun(messages, from, to);
    let part: DecodedRun;
    try {
      part = decode(from, to);
      const [bad] = part.errors;
      if (bad && onError !== "skip") throw new WirecolError("data", bad.message, bad);
    } catch (error) {
      if (!(error instanceof WirecolError) || error.kind === "argument" || error.kind === "schema") throw error;
      const { kind, reason, record = 0, offset = 0, path } = error;
      if (record > 0) yield* parts.wrap(decode(from, from + record), from);
      throw new WirecolError(kind, reason, messages.reject(from + record, offset, reason, path).place);
    }
    yield* parts.wrap(part, from, fatal?.index);
    from += part.next;
  } while (from < count);
  if (fatal) throw new WirecolError(fatal.kind, fatal.reject.reason, fatal.reject.place);
}

function endOfRun(messages: BlockMessages, from: number, to: number): number {
  let end = from;
  while (end < to && messages.indexOf(end) - end === messages.indexOf(from) - from) end++;
  return end;
}

/** Puts the decoder's parts of one block, in order, in the terms of the stream. */
class PartWrapper {
  readonly #block: Block;
  readonly #messages: BlockMessages;
  readonly #fields: readonly Field[];
  readonly #options: DecodeOptions;
  /** How many of the block's records, and of the unreadable among them, are accounted for. */
  #records = 0;
  #unreadable = 0;
  #first = true;

  constructor(block: Block, messages: BlockMessages, fields: readonly Field[], options: DecodeOptions) {
    this.#block = block;
    this.#messages = messages;
    this.#fields = fields;
    this.#options = options;
  }

  /** `from` is the part's first message. It accounts for the records up to the next message, or up to `stop`. */
  *wrap(run: DecodedRun, from: number, stop: number = Infinity): Generator<Decoded> {
    let pending: Pick<DecodedRun, "next" | "errors" | "unknownBytes"> = run;
    let first = from;
    for (const slice of run.slices()) {
      yield this.#wrap(pending, slice, first, from, stop);
      pending = { next: 0, errors: [], unknownBytes: 0 };
      first = from + run.next;
    }
  }

  #wrap(
    { next, errors, unknownBytes }: Pick<DecodedRun, "next" | "errors" | "unknownBytes">,
    part: RowSlice,
    from: number,
    runStart: number,
    stop: number,
  ): Decoded {
    const { batch } = part;
    const { spans, unreadable } = this.#messages;
    const end = Math.min(this.#messages.indexOf(from + next), stop);
    const other = this.#first ? this.#block.elements : undefined;
    let bytes = other?.otherBytes ?? 0;
    for (let message = from; message < from + next; message++) bytes += spans.ends[message] - spans.starts[message];
    const rejects = errors.map(({ record, offset, path, message }) => {
      bytes -= spans.ends[from + record] - spans.starts[from + record];
      return this.#messages.reject(from + record, offset, message, path || undefined);
    });
    for (; this.#unreadable < unreadable.length && unreadable[this.#unreadable].index < end; this.#unreadable++) {
      rejects.push(unreadable[this.#unreadable].reject);
    }
    rejects.sort((a, b) => Number(a.place.record) - Number(b.place.record));
    const records = end - this.#records;
    const decoded = next - errors.length;
    const counts: Counts = {
      records,
      decoded,
      rejected: rejects.length,
      tombstones: records - decoded - rejects.length,
      rows: batch.numRows,
      bytes,
      unknownBytes: unknownBytes + (other?.unknownBytes ?? 0),
    };
    this.#records = end;
    this.#first = false;
    const added = this.#addedColumns(part, runStart);
    let columns: readonly Column[] | undefined;
    const column = (index: number): Column => {
      columns ??= [...batch.columns, ...added];
      return columns[index];
    };
    const asItIs = added.length === 0 && rejects.length === 0 && counts.unknownBytes === 0;
    const addedBytes = added.reduce((sum, { values }) => sum + (values?.byteLength ?? 0), 0);
    return {
      batch: asItIs
        ? batch
        : new Batch(batch.numRows, this.#fields, { column }, rejects.map(toRecordError), counts.unknownBytes),
      expandedBytes: part.expandedBytes + addedBytes,
      rejects,
      counts,
    };
  }

  #addedColumns(part: RowSlice, from: number): Column[] {
    const { schemaIds } = this.#messages;
    const { withSource } = this.#options;
    if (!schemaIds && !withSource) return [];
    const indexes = part.recordOfRows().map((record) => this.#messages.indexOf(from + record));
    return [
      ...(schemaIds ? [schemaIdColumn(schemaIds, indexes)] : []),
      ...(withSource ? sourceColumns(this.#block, indexes) : []),
    ];
  }
}

function toRecordError({ place: { record = 0, offset = 0, path = "" }, reason }: Reject): RecordError {
  return { record, offset, path, message: reason };
}
