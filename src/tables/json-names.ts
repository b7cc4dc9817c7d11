import { utf8Text } from "../columns/text.ts";
import type { JsonScanner } from "./json-scanner.ts";

const encoder = new TextEncoder();
/** Names that share a bucket with so many others are looked up as strings, so that none takes long. */
const MAX_BUCKET = 8;

/** Finds what a key or a string of JSON names, with no string made of it. */
export class JsonNames<Value> {
  private readonly buckets: { readonly name: Uint8Array; readonly value: Value }[][];
  private readonly byName: ReadonlyMap<string, Value>;

  /** Of equal names, the last counts. */
  constructor(entries: Iterable<readonly [string, Value]>) {
    this.byName = new Map(entries);
    this.buckets = Array.from({ length: 4 << (31 - Math.clz32(this.byName.size | 1)) }, () => []);
    for (const [text, value] of this.byName) {
      const name = encoder.encode(text);
      this.buckets[hash(name, 0, name.length) & (this.buckets.length - 1)].push({ name, value });
    }
  }

  names(): Iterable<string> {
    return this.byName.keys();
  }

  /** By the scanner's last string or key. */
  find(scanner: JsonScanner): Value | undefined {
    const { text, textStart, textEnd } = scanner;
    const bucket = this.buckets[hash(text, textStart, textEnd) & (this.buckets.length - 1)];
    if (bucket.length > MAX_BUCKET) return this.byName.get(utf8Text(scanner.textBytes()));
    for (let index = 0; index < bucket.length; index++) {
      if (isText(scanner, bucket[index].name)) return bucket[index].value;
    }
    return undefined;
  }
}

/** Whether the scanner's last string or key is this one. */
export function isText({ text, textStart, textEnd }: JsonScanner, name: Uint8Array): boolean {
  if (name.length !== textEnd - textStart) return false;
  for (let at = 0; at < name.length; at++) if (name[at] !== text[textStart + at]) return false;
  return true;
}

/** A few bytes tell most names apart. */
function hash(bytes: Uint8Array, start: number, end: number): number {
  if (start === end) return 0;
  const ends = bytes[start] | (bytes[end - 1] << 8) | (bytes[Math.max(start, end - 2)] << 16);
  return Math.imul((ends | (bytes[(start + end) >> 1] << 24)) + 131 * (end - start), 0x9e37_79b1) >>> 15;
}
