import type { Batch } from "../columns/batch.ts";
import type { Decoder } from "../decoder/types.ts";
import type { ByteSource } from "../framing/types.ts";
import { decodeBlock } from "./decode-block.ts";
import { openInput, readContext } from "./input.ts";
import { SchemaCheck } from "./schema-check.ts";
import type { InputOptions, StreamOptions } from "./types.ts";

/** Rows that look like those of a wrong message type are held back, up to this size, until that is settled. */
const MAX_HELD_BYTES = 2 ** 26;

/**
 * Decodes a stream of bytes, compressed or not, into batches. It reads only as fast as the batches are taken, and
 * closes the source when the loop over it ends for any reason. A batch may hold only errors or counts.
 */
export async function* decodeStream(
  source: ByteSource,
  decoder: Decoder,
  options: StreamOptions = {},
): AsyncGenerator<Batch> {
  const { signal, onFraming, onReject, onWarning } = options;
  const check = new SchemaCheck(decoder, options);
  const buffers = new BufferPool();
  const settings: InputOptions = { ...options, allocate: (length) => buffers.take(length) };
  let input = await openInput(source, decoder, settings);
  try {
    onFraming?.(input.framing);
    if (input.needsContext && source instanceof Uint8Array && !input.sample.complete) {
      await input.close();
      input = await openInput(source, decoder, { ...settings, context: await readContext(source, decoder, settings) });
    }
    const held: Batch[] = [];
    let heldBytes = 0;
    for await (const block of input.blocks) {
      for (const { batch, counts, rejects, expandedBytes } of decodeBlock(block, decoder, options)) {
        check.add(counts, input);
        for (const reject of rejects) onReject?.(reject);
        if (batch.numRows > 0 || rejects.length > 0 || batch.unknownBytes > 0) held.push(batch);
        heldBytes += expandedBytes;
        if (check.suspect && heldBytes < MAX_HELD_BYTES) continue;
        for (const ready of held.splice(0)) {
          yield ready;
          signal?.throwIfAborted();
        }
        heldBytes = 0;
      }
      buffers.give(block.records.data);
    }
    const warning = check.finish();
    if (warning) onWarning?.(warning);
  } catch (error) {
    throw input.explain(error);
  } finally {
    await input.close();
  }
}

/** Keeps the last block's memory for a later one: fresh memory costs a page fault for every 4 KB. */
class BufferPool {
  #spare: ArrayBufferLike | null = null;

  take(length: number): Uint8Array {
    const spare = this.#spare;
    this.#spare = null;
    const fits = spare && spare.byteLength >= length && spare.byteLength <= 2 * length;
    return fits ? new Uint8Array(spare) : new Uint8Array(length);
  }

  give({ buffer }: Uint8Array): void {
    this.#spare = buffer;
  }
}
