import type { ArchiveFormat } from "../archives/types.ts";
import { type Compression, decompress, loadCodec, signatureAt } from "../compression/codecs.ts";
import { isSkippableFrame, mayGrowIntoSignature } from "../compression/signatures.ts";
import { uint32LE } from "../framing/bytes.ts";
import type { Framing } from "../framing/names.ts";
import { SourceStream } from "../framing/source-stream.ts";
import type { ByteSource, ByteStream, OpenOptions, Sample } from "../framing/types.ts";
import { Fit } from "./fit.ts";
import { findArchiveFormat } from "./foreign-formats.ts";
import { FIRST_SAMPLE_BYTES } from "./thresholds.ts";

/** The framings whose first bytes can be anything, a signature included. */
const LOOKALIKES: readonly Framing[] = ["tfrecord", "leveldb", "delimited", "u32le", "message"];

/** Opens a source and undoes its compression. The source is closed if this fails. */
export async function openBytes(source: ByteSource, options: OpenOptions = {}): Promise<ByteStream> {
  const stream = new SourceStream(source, options);
  try {
    const { compression: named = "auto", decompressors, file } = options;
    const compression = named === "auto" ? await detectCompression(stream) : named;
    // A compression that is named for a bare archive is that of its members.
    if (compression === "none" || (named !== "auto" && (await detectArchive(stream)))) return stream;
    const output = decompress(compression, stream.chunks(), decompressors, { file });
    return new SourceStream(output, options, { stream, compression });
  } catch (error) {
    await stream.close();
    throw error;
  }
}

/** A live source is not waited for, so one that has brought less than a header must be asked again later. */
export async function detectArchive(bytes: ByteStream): Promise<ArchiveFormat | undefined> {
  return findArchiveFormat(await bytes.peek(FIRST_SAMPLE_BYTES));
}

/**
 * Tells the compression from the content. A signature alone does not settle it: a TFRecord of 559,903 bytes starts
 * like gzip, and a message whose first field is 29 starts like zlib.
 */
async function detectCompression(stream: ByteStream): Promise<Compression | "none"> {
  for (let atLeast = 1; ; ) {
    const sample = await stream.peek(FIRST_SAMPLE_BYTES, atLeast);
    const verdict = await judge(
      sample,
      sample.complete || sample.data.length === FIRST_SAMPLE_BYTES || !!stream.failure,
    );
    if (verdict) return verdict;
    atLeast = sample.data.length + 1;
  }
}

/** `null` asks for more bytes, unless the sample is `final`. */
async function judge(sample: Sample, final: boolean): Promise<Compression | "none" | null> {
  const { data, complete } = sample;
  const undecided = final ? "none" : null;
  const format = signatureAt(data, 0, data.length);
  // A tar starts with a name, which can be anything.
  if (format && format !== "gzip" && findArchiveFormat(sample)) return "none";
  if (isSkippableFrame(data, 0) && format !== "lz4") {
    const next = 8 + uint32LE(data, 4);
    if (next + 4 <= data.length)
      return isSkippableFrame(data, next) || signatureAt(data, next, next + 4) ? "zstd" : "none";
    return final && !lookalike(sample) ? "zstd" : undecided;
  }
  if (format === null) return mayGrowIntoSignature(data) ? undecided : "none";
  if (format === "zstd") return format;
  const plain = lookalike(sample);
  if (!plain && (format !== "zlib" || data[0] === 0x78)) return format;
  const inflater = await loadCodec(format);
  let inflated = 0;
  try {
    for (const piece of inflater.push(data)) inflated += piece.length;
    if (complete) inflater.finish();
  } catch {
    // A few bytes of an archive can pass for a message, but hardly any message starts as zlib's usual levels do.
    return plain === "message" && data[0] === 0x78 && data[1] >= 0x9c ? format : "none";
  }
  if (!final) return null;
  // The other codecs give nothing before a whole block, but have by now checked a header that chance does not write.
  return complete || inflated > 0 || (format !== "gzip" && format !== "zlib") ? format : "none";
}

/** A framing under which the bytes are sound as they stand. */
function lookalike(sample: Sample): Framing | undefined {
  return LOOKALIKES.find((framing) => {
    const { bad, framed } = new Fit(sample, { framing, confluent: false }, { type: null, zerosAreRecords: true });
    // Checksums make a TFRecord or a LevelDB log, whatever its payloads are.
    return (framing === "tfrecord" || framing === "leveldb" ? framed.damage.length : bad) === 0;
  });
}
