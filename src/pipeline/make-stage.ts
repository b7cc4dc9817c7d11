import type { Batch } from "../columns/batch.ts";
import { findOccurrence, type Occurrence } from "../columns/occurrence.ts";
import { compileVariant } from "../decoder/compile.ts";
import { namedColumnsOf, variantOf } from "../decoder/run.ts";
import type { Decoder } from "../decoder/types.ts";
import { type BatchEncoder, loadFormat, type Piece } from "../formats/format.ts";
import { BlockDecoder } from "./decode-block.ts";
import type { Host } from "./job.ts";
import { keepBatches, type RowConsumer, rowStage } from "./row-stage.ts";
import type { Stage, StageSpec } from "./stage.ts";

/** A batch below both sizes makes a poor row group, and is little work for the one thread that joins such batches. */
const SMALL_BATCH = { rows: 2 ** 13, bytes: 2 ** 19 };

/** Pruning leaves alone the columns that were named, and those after the decoder's own, which options added. */
export function keptColumns(decoder: Decoder): (column: number) => boolean {
  const named = namedColumnsOf(decoder);
  return (column) => named[column] ?? true;
}

/** The memory behind a piece, each buffer once. */
export function pieceBuffers({ chunks }: Piece): ArrayBuffer[] {
  return [...new Set(chunks.map(({ buffer }) => buffer as ArrayBuffer))];
}

export async function makeStage(decoder: Decoder, spec: StageSpec, release: Host["release"]): Promise<Stage> {
  const { product, options } = spec;
  if (product === "features") return (await import("./feature-stage.ts")).featureStage(decoder, options, release);

  // Under a limit, a batch that this thread has seen may never be written.
  const track = occurrenceTracker(decoder, { remembers: options.limit === undefined });
  if (typeof product === "string") {
    const consumer = product === "batches" ? keepBatches : occurrenceFinder(track, release);
    return rowStage(new BlockDecoder(decoder, options), options, consumer, release);
  }
  const format = await loadFormat(product.format);
  const formatOptions = { ...options, schema: decoder.schema };
  const blocks = new BlockDecoder(decoder, options, { check: format.checker(decoder.fields, formatOptions), release });
  const consumer = pieceEncoder(await format.encoder(blocks.fields, formatOptions), track, release);
  return rowStage(blocks, options, spec.leavesSmallBatches ? leavingSmall(consumer, track) : consumer, release);
}

type OccurrenceTracker = (batch: Batch) => Occurrence | undefined;

/** Gives what occurs in the batches so far, whenever that has grown. The union over all threads is the same either way. */
function occurrenceTracker(decoder: Decoder, { remembers }: { remembers: boolean }): OccurrenceTracker {
  const isKept = keptColumns(decoder);
  const withOwnNulls = nullRecordRemover(decoder);
  let known: Occurrence | undefined;
  return (batch) => {
    const earlier = remembers ? known : undefined;
    known = findOccurrence(withOwnNulls(batch), isKept, earlier);
    return known === earlier ? undefined : known;
  };
}

/** A column that is null only where its record is has no presence of its own, so it occurs only where it is not zero. */
function nullRecordRemover(decoder: Decoder): (batch: Batch) => Pick<Batch, "columns"> {
  const variant = variantOf(decoder);
  if (!variant.carried?.hasNullRecords) return (batch) => batch;
  const { fields } = compileVariant(decoder.options, {
    ...variant,
    carried: { ...variant.carried, hasNullRecords: false },
  });
  return ({ columns }) => ({
    columns: columns.map((column, index) =>
      fields[index]?.nullable === false ? { ...column, validity: null } : column,
    ),
  });
}

function occurrenceFinder(track: OccurrenceTracker, release: Host["release"]): RowConsumer {
  return {
    *produce(batch: Batch) {
      yield [{ occurrence: track(batch) }, 0];
      release(batch.buffers());
    },
  };
}

function leavingSmall(encoder: RowConsumer, track: OccurrenceTracker): RowConsumer {
  return {
    produce(batch: Batch, expandedBytes: number) {
      const isSmall = batch.numRows > 0 && batch.numRows < SMALL_BATCH.rows && expandedBytes < SMALL_BATCH.bytes;
      if (!isSmall) return encoder.produce(batch, expandedBytes);
      return [[{ batch, occurrence: track(batch) }, expandedBytes]];
    },
  };
}

function pieceEncoder(encode: BatchEncoder, track: OccurrenceTracker, release: Host["release"]): RowConsumer {
  return {
    *produce(batch: Batch) {
      if (batch.numRows === 0) return yield [{}, 0];
      const spent = new Set(batch.buffers());
      let occurrence = track(batch);
      for (const piece of encode(batch)) {
        const buffers = pieceBuffers(piece);
        // A piece may be made of the batch's own memory.
        for (const buffer of buffers) spent.delete(buffer);
        yield [{ piece, occurrence }, buffers.reduce((sum, { byteLength }) => sum + byteLength, 0)];
        occurrence = undefined;
      }
      release([...spent]);
    },
  };
}
