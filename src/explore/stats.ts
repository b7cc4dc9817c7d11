import { scalarText } from "../columns/text.ts";
import type { FieldType } from "../schema/field-types.ts";
import { WIRE_TYPE_NAMES } from "../wire/constants.ts";
import { WireType } from "../wire/cursor.ts";
import { Frequencies, type Histogram } from "./distribution.ts";
import type { FieldTally, MessageTally } from "./field-tally.ts";
import { payloadText } from "./value-text.ts";

const HISTOGRAM_BINS = 8;

/** What one field holds, over the whole input. */
export interface FieldStats {
  /** Its name; `["key"]` for the values of a map under one key; `#7` if it is unknown. */
  readonly name: string;
  readonly path: string;
  readonly number: number;
  /** For an unknown field, the wire type. */
  readonly type: FieldType | "map" | (typeof WIRE_TYPE_NAMES)[number];
  readonly repeated: boolean;
  readonly unknown?: true;
  /** A message that is not broken down, as its type recurs or the tree is full. */
  readonly folded?: true;
  /** Values as written: a packed run counts each number, and a zero that was left out is not counted. */
  readonly count: number;
  /** With tags and lengths, and with all that is below. */
  readonly bytes: number;
  /** What `min`, `max` and `histogram` are about. */
  readonly measure: "value" | "length";
  readonly min?: number | bigint;
  readonly max?: number | bigint;
  readonly histogram?: Histogram;
  /** NaNs and infinities, which the range leaves out. */
  readonly nonFinite?: number;
  /** For an enum or a bool, the commonest first. */
  readonly values?: readonly { readonly value: string; readonly count: number }[];
  /** The start of the first value that is not empty: text, or hex for bytes. */
  readonly example?: string;
  /** The largest first. */
  readonly fields?: readonly FieldStats[];
  /** For a map with few keys: the same bytes as `fields`, by key. */
  readonly keys?: readonly FieldStats[];
}

/** The figures of a message's fields, the largest first. */
export function fieldStats(message: MessageTally, parent: string = ""): FieldStats[] {
  return describeAll(new Set(message.byTag.values()), parent && `${parent}.`);
}

function describeAll(tallies: Iterable<FieldTally>, prefix: string): FieldStats[] {
  return Array.from(tallies, (tally) => describe(tally, prefix)).sort(
    (a, b) => b.bytes - a.bytes || a.number - b.number,
  );
}

function describe(tally: FieldTally, prefix: string): FieldStats {
  const { model, number, wireType, count, bytes, distribution, example, inner, byKey } = tally;
  const name = model?.name ?? (number === 0 ? "#others" : `#${number}`);
  const path = prefix + name;
  const measured = model || wireType === WireType.DELIMITED;
  const range = measured ? distribution.range : null;
  const [min, max] =
    range?.map((end) => (model?.type === "float" ? Number(scalarText("float32", Number(end))) : end)) ?? [];
  return {
    name,
    path,
    number,
    type: model?.isMap ? "map" : (model?.type ?? WIRE_TYPE_NAMES[wireType]),
    repeated: model?.repeated ?? false,
    unknown: model ? undefined : true,
    folded: inner && !inner.ancestors ? true : undefined,
    count,
    bytes,
    measure: tally.reading >= 0 ? "value" : "length",
    min,
    max,
    histogram: range ? distribution.histogram(HISTOGRAM_BINS) : undefined,
    nonFinite: distribution.nonFinite || undefined,
    values: distribution instanceof Frequencies ? namedValues(distribution, model?.enum?.names) : undefined,
    example: example ? payloadText(example, model?.type === "string") : undefined,
    fields: inner?.ancestors ? fieldStats(inner, path) : undefined,
    keys: byKey?.length
      ? describeAll(
          byKey.map(({ tally }) => tally),
          path,
        )
      : undefined,
  };
}

function namedValues({ counts }: Frequencies, names?: ReadonlyMap<number, string>): FieldStats["values"] {
  return Array.from(counts, ([value, count]) => ({
    value: scalarText(names ? "int32" : "bool", value, names),
    count,
  })).sort((a, b) => b.count - a.count);
}
