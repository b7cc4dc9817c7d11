import type { Batch } from "../../columns/batch.ts";
import { getBit } from "../../columns/bitmap.ts";
import { compile } from "../../decoder/compile.ts";
import type { Decoder } from "../../decoder/types.ts";
import type { Block } from "../../framing/types.ts";
import { decodeBlock } from "../../stream/decode-block.ts";
import type { Counts, DecodeOptions } from "../../stream/types.ts";
import { exampleSchema, FEATURE_KINDS, type FeatureKind, SEQUENCE_EXAMPLE } from "../../tensor/example-schema.ts";
import { free } from "../memory.ts";

/** The first record, of those that one thread has looked at, in which a feature has a certain kind. */
export interface Sighting {
  readonly name: string;
  /** Whether it is one of a SequenceExample's feature lists. */
  readonly sequence: boolean;
  /** `null` says only that the feature exists. */
  readonly kind: FeatureKind | null;
  readonly file: string | undefined;
  readonly record: number;
}

interface Key {
  readonly bytes: Uint8Array;
  /** Bit `n` for each kind seen, by its field number, and bit 0 for the key itself. */
  kinds: number;
  /** The key that last followed this one. */
  next: Key | undefined;
}

/** A row for each feature. On the wire an Example is a SequenceExample with only a context, so this reads both. */
export function compileFeatureRows(): Decoder {
  const fields = ["key", "value.kind as kind"];
  return compile({ schema: exampleSchema(), message: SEQUENCE_EXAMPLE, rows: "context.feature", fields });
}

/** Lists the features of each block that no earlier block had. `features` is from {@link compileFeatureRows}. */
export function featureSighter(
  features: Decoder,
  options: DecodeOptions,
): (block: Block) => { sightings: Sighting[]; counts: Counts[] } {
  const fields = ["key", "value.feature.kind as kind"];
  const lists = compile({ ...features.options, rows: "feature_lists.feature_list", fields });
  const scans = [features, lists].map((decoder) => ({ decoder, sequence: decoder === lists, keys: new KeyTable() }));
  return (block) => {
    const sightings: Sighting[] = [];
    const counts: Counts[] = [];
    for (const { decoder, sequence, keys } of scans) {
      let records: bigint[] | undefined;
      let firstRow = 0;
      for (const decoded of decodeBlock(block, decoder, { ...options, withSource: false })) {
        for (const { row, name, kind } of keys.news(decoded.batch)) {
          // News is rare, so only then is the block decoded again for its record numbers.
          records ??= [...decodeBlock(block, decoder, { ...options, withSource: true })].flatMap(({ batch }) =>
            Array.from(batch.column("_record").values as BigInt64Array),
          );
          sightings.push({ name, kind, sequence, file: block.file, record: Number(records[firstRow + row]) });
        }
        firstRow += decoded.batch.numRows;
        free(decoded.batch.buffers());
        if (!sequence) counts.push(decoded.counts);
      }
    }
    return { sightings, counts };
  };
}

/** The keys seen so far. It compares bytes, and makes a string only of what is new. */
class KeyTable {
  readonly #byHash = new Map<number, Key[]>();

  news(batch: Batch): { row: number; name: string; kind: FeatureKind | null }[] {
    const keys = batch.column("key");
    const bytes = keys.values as Uint8Array;
    const offsets = keys.offsets as Int32Array;
    const column = batch.column("kind");
    const steps = column.offsets;
    const { values, validity } = steps ? column.children[0] : column;
    const numbers = values as Int32Array;
    const found = [];
    let last: Key | undefined;

    for (let row = 0; row < batch.numRows; row++) {
      const start = offsets[row];
      const end = offsets[row + 1];
      // Most writers keep one order of keys, which spares the lookup.
      const key = last?.next && matches(last.next, bytes, start, end) ? last.next : this.#find(bytes, start, end);
      if (last) last.next = key;
      last = key;

      let kinds = 1;
      for (let at = steps ? steps[row] : row, stop = steps ? steps[row + 1] : row + 1; at < stop; at++) {
        if (!validity || getBit(validity, at)) kinds |= 1 << numbers[at];
      }
      const fresh = kinds & ~key.kinds;
      if (fresh === 0) continue;
      key.kinds |= fresh;
      const name = Buffer.from(key.bytes).toString();
      for (const [bit, kind] of [null, ...FEATURE_KINDS].entries())
        if (fresh & (1 << bit)) found.push({ row, name, kind });
    }
    return found;
  }

  #find(bytes: Uint8Array, start: number, end: number): Key {
    let hash = 0;
    for (let at = start; at < end; at++) hash = Math.imul(hash ^ bytes[at], 0x01000193);
    const bucket = this.#byHash.get(hash) ?? [];
    for (const key of bucket) if (matches(key, bytes, start, end)) return key;
    const key = { bytes: bytes.slice(start, end), kinds: 0, next: undefined };
    this.#byHash.set(hash, [...bucket, key]);
    return key;
  }
}

function matches({ bytes: known }: Key, bytes: Uint8Array, start: number, end: number): boolean {
  if (known.length !== end - start) return false;
  for (let at = 0; at < known.length; at++) if (known[at] !== bytes[start + at]) return false;
  return true;
}
