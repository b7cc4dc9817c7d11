/** For `import()`. A bundler keeps all of a library that is imported so, but only this much of it here. */
export { createCRC32 } from "hash-wasm";
