// This file imports nothing, so that reading it loads no codec.

export const COMPRESSIONS = ["gzip", "zlib", "zstd"] as const;
export type Compression = (typeof COMPRESSIONS)[number];
