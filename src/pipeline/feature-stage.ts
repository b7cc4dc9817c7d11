/** The stage that lists the features of tf.Example records. */
import type { Batch } from "../columns/batch.ts";
import { getBit } from "../columns/bitmap.ts";
import type { Column } from "../columns/types.ts";
import { compile } from "../decoder/compile.ts";
import type { Decoder } from "../decoder/types.ts";
import { blockBuffers } from "../framing/block-memory.ts";
import type { Block } from "../framing/types.ts";
import { exampleSchema, FEATURE_KINDS, SEQUENCE_EXAMPLE } from "../tensor/example-schema.ts";
import { countInvalidBytes } from "../utf8.ts";
import { BlockDecoder } from "./decode-block.ts";
import type { Host } from "./job.ts";
import type { JobOptions } from "./options.ts";
import { type FeatureUse, failureOf, type Result, resultOf, type Stage, type StageSpec } from "./stage.ts";

/** What keeps `scalars` from narrowing a feature: more than one value at a time, or bytes that are not UTF-8. */
export type Trait = "many" | "binary";

export interface Sighting extends FeatureUse {
  readonly trait?: Trait;
}

type Fact = Pick<Sighting, "kind" | "trait">;

/** What a row can show of its feature, by bit: that it exists, each kind by its field number, and each trait. */
const FACTS: readonly Fact[] = [
  { kind: null },
  ...FEATURE_KINDS.map((kind) => ({ kind })),
  { kind: null, trait: "many" },
  { kind: null, trait: "binary" },
];
const [EXISTS, MANY, BINARY] = [1 << 0, 1 << 4, 1 << 5];
const BYTES_LIST = 1;

const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

interface Key {
  readonly bytes: Uint8Array;
  /** A bit for each of the {@link FACTS} that has been reported. */
  facts: number;
  /** The key that last followed this one. */
  next: Key | undefined;
}

/** A row for each feature. On the wire an Example is a SequenceExample with only a context, so this reads both. */
export function compileFeatureRows(options: JobOptions = {}): Decoder {
  const fields = entryFields("value", options);
  return compile({ schema: exampleSchema(), message: SEQUENCE_EXAMPLE, rows: "context.feature", fields });
}

/** A map entry's key and kind, and only for `scalars` its values, with a column for each kind. */
function entryFields(feature: string, { scalars }: JobOptions): string[] {
  const values = scalars ? FEATURE_KINDS.map((kind) => `${feature}.${kind}.value as ${kind}`) : [];
  return ["key", `${feature}.kind as kind`, ...values];
}

/** Reports each fact the first time that this thread meets it. `context` is from {@link compileFeatureRows}. */
export function featureStage(context: Decoder, given: StageSpec["options"], release: Host["release"]): Stage {
  const options = { ...given, withSource: false };
  const fields = entryFields("value.feature", options);
  const lists = compile({ ...context.options, rows: "feature_lists.feature_list", fields });
  const scans = [context, lists].map((decoder) => ({
    decoder: new BlockDecoder(decoder, options),
    sequence: decoder === lists,
    keys: new FeatureKeys(),
  }));

  function scan(block: Block, index: number): Result {
    const features: Sighting[] = [];
    const entries: Result["entries"][number][] = [];
    for (const { decoder, sequence, keys } of scans) {
      for (const { batch, entry, recordNumbers } of decoder.decode(block)) {
        let records: Float64Array | undefined;
        for (const { row, ...found } of keys.findNew(batch)) {
          records ??= recordNumbers();
          features.push({ ...found, sequence, file: block.file, record: records[row] });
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

  findNew(batch: Batch): (Fact & { row: number; name: string })[] {
    const [keys, ...columns] = batch.columns;
    const bytes = keys.values as Uint8Array;
    const offsets = keys.offsets as Int32Array;
    // In a feature list, each column is a list with an element for each step.
    const steps = columns[0].offsets;
    const [{ values, validity }, ...lists] = steps ? columns.map(({ children }) => children[0]) : columns;
    const kinds = values as Int32Array;
    const ends = lists.map((list) => list.offsets as Int32Array);
    const found = [];
    let last: Key | undefined;

    for (let row = 0; row < batch.numRows; row++) {
      const start = offsets[row];
      const end = offsets[row + 1];
      // Most writers keep one order of keys, which spares the lookup.
      const key = last?.next && matches(last.next, bytes, start, end) ? last.next : this.#find(bytes, start, end);
      if (last) last.next = key;
      last = key;

      let facts = key.facts | EXISTS;
      for (let at = steps ? steps[row] : row, stop = steps ? steps[row + 1] : row + 1; at < stop; at++) {
        if (validity && !getBit(validity, at)) continue;
        const kind = kinds[at];
        facts |= 1 << kind;
        if (ends.length === 0) continue;
        const from = ends[kind - 1][at];
        const to = ends[kind - 1][at + 1];
        if (to - from > 1) facts |= MANY;
        if (kind === BYTES_LIST && !(facts & BINARY) && !areUtf8(lists[0].children[0], from, to)) facts |= BINARY;
      }
      const fresh = facts & ~key.facts;
      if (fresh === 0) continue;
      key.facts = facts;
      const name = utf8.decode(key.bytes);
      for (const [bit, fact] of FACTS.entries()) if (fresh & (1 << bit)) found.push({ ...fact, row, name });
    }
    return found;
  }

  #find(bytes: Uint8Array, start: number, end: number): Key {
    let hash = 0;
    for (let at = start; at < end; at++) hash = Math.imul(hash ^ bytes[at], 0x01000193);
    const bucket = this.#byHash.get(hash) ?? [];
    for (const key of bucket) if (matches(key, bytes, start, end)) return key;
    const key = { bytes: bytes.slice(start, end), facts: 0, next: undefined };
    this.#byHash.set(hash, [...bucket, key]);
    return key;
  }
}

function matches({ bytes: known }: Key, bytes: Uint8Array, start: number, end: number): boolean {
  if (known.length !== end - start) return false;
  for (let at = 0; at < known.length; at++) if (known[at] !== bytes[start + at]) return false;
  return true;
}

/** Each value by itself: a character must not start in one and end in the next. */
function areUtf8({ values, offsets }: Column, from: number, to: number): boolean {
  const ends = offsets as Int32Array;
  for (let at = from; at < to; at++) if (countInvalidBytes(values as Uint8Array, ends[at], ends[at + 1])) return false;
  return true;
}
