/** What `#brotli` is outside Node. A decoder and its dictionary would be too much to send to every page. */
export function decompressBrotli(_bytes: Uint8Array, _most: number): Uint8Array {
  throw new Error("Brotli is read only in Node");
}
