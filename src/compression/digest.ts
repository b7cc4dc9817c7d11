import type { IHasher } from "hash-wasm";

/** Ends the hash, and says whether it is the one that is stored with its lowest byte first. */
export function isLittleEndianDigest(hasher: IHasher, stored: Uint8Array): boolean {
  return hasher.digest("binary").every((byte, index) => byte === stored[stored.length - 1 - index]);
}
