/** Written into dist/ by bundle.js, from the zstddec package. */
declare module "#libzstd" {
  /** libzstd's decoder as a WebAssembly module, in base64. */
  export const LIBZSTD: string;
}
