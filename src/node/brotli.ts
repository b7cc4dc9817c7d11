/** What `#brotli` is in Node. Only Parquet's pages use it. */
import { brotliDecompressSync } from "node:zlib";

export function decompressBrotli(bytes: Uint8Array, most: number): Uint8Array {
  return brotliDecompressSync(bytes, { maxOutputLength: most });
}
