import type { Batch } from "../columns/batch.ts";
import { splitOf } from "../decoder/run.ts";
import type { Decoder } from "../decoder/types.ts";
import { SourceStream } from "../framing/source-stream.ts";
import type { ByteSource } from "../framing/types.ts";
import { modelOf } from "../schema/model.ts";
import { batchOf } from "./batches.ts";
import { BlockDecoder } from "./decode-block.ts";
import { bytesInput, type Host, type Input, portableHost } from "./job.ts";
import { warnOfMissingKeys } from "./missing-keys.ts";
import type { Notice } from "./notice.ts";
import { checkCallOptions } from "./option-table.ts";
import type { StreamOptions } from "./options.ts";
import { runPass } from "./pass.ts";
import { keepBatches, rowStage } from "./row-stage.ts";
import { rangesOf } from "./shard.ts";

const BLOCK_BYTES = 2 ** 20;

/**
 * Decodes a stream of bytes, compressed or not, into batches. It reads only as fast as the batches are taken, and
 * closes the source when the loop over it ends for any reason. A batch may hold only errors or counts.
 */
export function decodeStream(source: ByteSource, decoder: Decoder, options?: StreamOptions): AsyncGenerator<Batch> {
  return decodeStreamWith({}, source, decoder, options);
}

/** @internal `decodeStream` with a platform's own decompressors, which the caller's override. */
export async function* decodeStreamWith(
  decompressors: Host["decompressors"],
  source: ByteSource,
  decoder: Decoder,
  given: StreamOptions = {},
): AsyncGenerator<Batch> {
  checkCallOptions("decodeStream", given);
  const { file, onError = decoder.options.onError, batchBytes = 2 ** 25, batchRows = 2 ** 16 } = given;
  if (given.limit === 0) return new SourceStream(source, {}).close();
  const options = { ...given, onError, batchBytes, batchRows };
  const input: Input =
    source instanceof Uint8Array ? bytesInput(file, source) : { name: file, size: null, open: () => source };
  const host = portableHost({ ...options, decompressors: { ...decompressors, ...given.decompressors } });
  const job = { inputs: [input], options, host };
  const onWarning = ({ message }: Notice): void => given.onWarning?.(message);
  const steps = runPass(job, {
    type: modelOf(decoder.schema, decoder.message),
    decoder,
    split: splitOf(decoder),
    stage: rowStage(new BlockDecoder(decoder, options), options, keepBatches, job.host.release),
    ranges: rangesOf(job.inputs),
    blockBytes: BLOCK_BYTES,
    live: true,
    groupsFiles: true,
    limit: given.limit,
    onSource: ({ framing }) => framing && framing !== "column" && given.onFraming?.(framing),
    onWarning,
  });
  for await (const step of warnOfMissingKeys(steps, decoder, options, onWarning)) {
    for (const { reject } of step.rejects) given.onReject?.(reject);
    const batch = batchOf(step);
    if (batch) yield batch;
  }
}
