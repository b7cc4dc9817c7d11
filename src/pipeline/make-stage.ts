import type { Batch } from "../columns/batch.ts";
import { findOccurrence, type Occurrence } from "../columns/occurrence.ts";
import { namedColumnsOf } from "../decoder/run.ts";
import type { Decoder } from "../decoder/types.ts";
import { type BatchEncoder, loadFormat, type Piece } from "../formats/format.ts";
import { BlockDecoder } from "./decode-block.ts";
import type { Host } from "./job.ts";
import { keepBatches, type RowConsumer, rowStage } from "./row-stage.ts";
import type { Stage, StageSpec } from "./stage.ts";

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

  const track = occurrenceTracker(decoder);
  if (typeof product === "string") {
    const consumer = product === "batches" ? keepBatches : occurrenceFinder(track, release);
    return rowStage(new BlockDecoder(decoder, options), options, consumer, release);
  }
  const format = await loadFormat(product.format);
  const formatOptions = { ...options, schema: decoder.schema };
  const blocks = new BlockDecoder(decoder, options, { check: format.checker(decoder.fields, formatOptions), release });
  const consumer = pieceEncoder(await format.encoder(blocks.fields, formatOptions), track, release);
  return rowStage(blocks, options, consumer, release);
}

type OccurrenceTracker = (batch: Batch) => Occurrence | undefined;

/** Gives what occurs in the batches so far, whenever that has grown. The union over all threads is the same either way. */
function occurrenceTracker(decoder: Decoder): OccurrenceTracker {
  const isKept = keptColumns(decoder);
  let known: Occurrence | undefined;
  return (batch) => {
    const earlier = known;
    known = findOccurrence(batch, isKept, known);
    return known === earlier ? undefined : known;
  };
}

function occurrenceFinder(track: OccurrenceTracker, release: Host["release"]): RowConsumer {
  return {
    *produce(batch: Batch) {
      yield [{ occurrence: track(batch) }, 0];
      release(batch.buffers());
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
