// This file imports nothing, so that reading it loads no codec.

export const COMPRESSIONS = ["gzip", "zlib", "zstd", "bzip2", "xz", "lz4", "snappy"] as const;
export type Compression = (typeof COMPRESSIONS)[number];
