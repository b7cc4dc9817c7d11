import { type ErrorPlace, WirecolError } from "../errors.ts";
import { type Codec, describeCodecError } from "./codec.ts";
import { InflateCodec } from "./inflate.ts";
import { COMPRESSIONS, type Compression } from "./names.ts";
import { startsBzip2, startsGzip, startsLz4, startsSnappy, startsXz, startsZlib, startsZstd } from "./signatures.ts";

export type { Compression };

/**
 * Must read every member or frame, work no further ahead than it is asked to, and throw on data that is cut
 * off or corrupt. It may keep the chunks it is given. What it throws is reported as bad data, unless `chunks` threw it.
 */
export type Decompressor = (chunks: AsyncIterable<Uint8Array>) => AsyncIterable<Uint8Array>;

interface CodecEntry {
  /** Whether `data` starts with the signature. */
  starts(data: Uint8Array): boolean;
  load(): Promise<Codec>;
}

/** Only inflate is imported up front, because gzipped descriptor sets are read synchronously. */
const CODECS: Record<Compression, CodecEntry> = {
  gzip: { starts: startsGzip, load: async () => new InflateCodec("gzip") },
  zlib: { starts: startsZlib, load: async () => new InflateCodec("zlib") },
  zstd: { starts: startsZstd, load: async () => new (await import("./zstd.ts")).ZstdCodec() },
  bzip2: { starts: startsBzip2, load: async () => new (await import("./bzip2.ts")).Bzip2Codec() },
  xz: { starts: startsXz, load: async () => (await import("./xz.ts")).loadXz() },
  lz4: { starts: startsLz4, load: async () => (await import("./lz4.ts")).loadLz4() },
  snappy: { starts: startsSnappy, load: async () => new (await import("./snappy.ts")).SnappyCodec() },
};

/**
 * The compression whose signature stands at `at`. Plain data can start with one too: one in 2,000 pairs of bytes is
 * zlib's, and a zstd skippable frame that runs past `end` has nothing but its magic number to show.
 */
export function signatureAt(data: Uint8Array, at: number, end: number): Compression | null {
  const start = data.subarray(at, end);
  return COMPRESSIONS.find((compression) => CODECS[compression].starts(start)) ?? null;
}

/** A new codec, for a caller that has many small inputs at hand and cannot wait for each. */
export function loadCodec(compression: Compression): Promise<Codec> {
  return CODECS[compression].load();
}

/**
 * Yields all output that precedes bad input, then throws a `data` or `limit` error at `place`. An error of `chunks`
 * passes through unchanged. A yielded chunk is valid only until the next is asked for: copy it to keep it.
 */
export async function* decompress(
  compression: Compression,
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  overrides: Partial<Record<Compression, Decompressor>> = {},
  place: ErrorPlace = {},
): AsyncIterable<Uint8Array> {
  let sourceFailure: { error: unknown } | undefined;
  async function* source(): AsyncGenerator<Uint8Array> {
    try {
      yield* chunks;
    } catch (error) {
      sourceFailure = { error };
      throw error;
    }
  }
  const override = overrides[compression];
  // A codec that fails to load is no fault of the data, so it is loaded outside the `try`.
  const decompressor = override ?? asDecompressor(compression, takeIdle(compression) ?? (await loadCodec(compression)));
  try {
    yield* decompressor(source());
  } catch (cause) {
    if (sourceFailure) throw sourceFailure.error;
    const { kind, reason } = describeCodecError(cause, `The ${compression} data`);
    throw new WirecolError(kind, reason, place, { cause });
  }
  if (sourceFailure) throw sourceFailure.error;
}

/** The codec that each compression used last. The next input reuses its buffers, unless they have been collected. */
const idle = new Map<Compression, WeakRef<Codec>>();

function takeIdle(compression: Compression): Codec | undefined {
  const codec = idle.get(compression)?.deref();
  idle.delete(compression);
  codec?.reset();
  return codec;
}

function asDecompressor(compression: Compression, codec: Codec): Decompressor {
  return async function* (chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    try {
      for await (const chunk of chunks) yield* codec.push(chunk);
      codec.finish();
    } finally {
      idle.set(compression, new WeakRef(codec));
    }
  };
}
