/** Written into dist/ by bundle.js, from the xz-decompress package. */
declare module "#xz-embedded" {
  /** XZ Embedded as a WebAssembly module, in base64. */
  export const XZ_EMBEDDED: string;
}
