/** The stage that lists the features of tf.Example records. */
import type { Batch } from "../columns/batch.ts";
import { getBit } from "../columns/bitmap.ts";
import { compile } from "../decoder/compile.ts";
import type { Decoder } from "../decoder/types.ts";
import { blockBuffers } from "../framing/blocks.ts";
import type { Block } from "../framing/types.ts";
import { exampleSchema, FEATURE_KINDS, type FeatureKind, SEQUENCE_EXAMPLE } from "../tensor/example-schema.ts";
import { BlockDecoder } from "./decode-block.ts";
import type { Host } from "./job.ts";
import { type FeatureUse, failureOf, type Result, resultOf, type Stage, type StageSpec } from "./stage.ts";

const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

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

/** Reports each feature and kind the first time that this thread meets it. `context` is from {@link compileFeatureRows}. */
export function featureStage(context: Decoder, given: StageSpec["options"], release: Host["release"]): Stage {
  const options = { ...given, withSource: false };
  const fields = ["key", "value.feature.kind as kind"];
  const lists = compile({ ...context.options, rows: "feature_lists.feature_list", fields });
  const scans = [context, lists].map((decoder) => ({
    decoder: new BlockDecoder(decoder, options),
    sequence: decoder === lists,
    keys: new FeatureKeys(),
  }));

  function scan(block: Block, index: number): Result {
    const features: FeatureUse[] = [];
    const entries: Result["entries"][number][] = [];
    for (const { decoder, sequence, keys } of scans) {
      for (const { batch, entry, recordNumbers } of decoder.decode(block)) {
        let records: Float64Array | undefined;
        for (const { row, name, kind } of keys.findNew(batch)) {
          records ??= recordNumbers();
          features.push({ name, kind, sequence, file: block.file, record: records[row] });
        }
        release(batch.buffers());
        // Both decoders read the same records, which the ledger must get once.
        if (entry && !sequence) entries.push({ ...entry, block: index });
      }
    }
    return resultOf({ entries, features });
  }

  return function* (blocks: readonly Block[]): Generator<Result> {
    for (const [index, block] of blocks.entries()) {
      try {
        yield scan(block, index);
      } catch (error) {
        return yield failureOf(error, blocks, index);
      }
    }
    release(blocks.flatMap(blockBuffers));
  };
}

/** The keys seen so far. It compares bytes, and makes a string only of what is new. */
class FeatureKeys {
  readonly #byHash = new Map<number, Key[]>();

  findNew(batch: Batch): { row: number; name: string; kind: FeatureKind | null }[] {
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
      const name = utf8.decode(key.bytes);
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
