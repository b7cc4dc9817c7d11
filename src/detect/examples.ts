import { modelOf } from "../schema/model.ts";
import { EXAMPLE, exampleSchema, SEQUENCE_EXAMPLE } from "../tensor/example-schema.ts";
import { FieldCounter } from "./field-counter.ts";
import { DOUBTFUL_TYPE_SHARE } from "./thresholds.ts";

/** Fields 1 and 2, both messages. */
const FIRST_TAGS = [0x0a, 0x12];

/** The name of the type, if most of these records are tf.Examples or tf.SequenceExamples with features. */
export function exampleTypeOf(
  records: readonly { readonly data: Uint8Array; readonly start: number; readonly end: number }[],
): string | undefined {
  // Most other records fail this, which spares parsing the schema.
  if (!records.some(({ data, start, end }) => start < end && FIRST_TAGS.includes(data[start]))) return undefined;
  // On the wire an Example is a SequenceExample with only a context.
  const type = modelOf(exampleSchema(), exampleSchema().message(SEQUENCE_EXAMPLE));
  const counter = new FieldCounter(type);
  let [known, unknown, sound] = [0, 0, 0];
  for (const { data, start, end } of records) {
    if (!counter.count(data, start, end, end)) continue;
    [known, unknown, sound] = [known + counter.known, unknown + counter.unknown, sound + 1];
  }
  const met = new Set(Array.from(counter.met, ({ name }) => name));
  const fits = sound >= records.length / 2 && unknown < DOUBTFUL_TYPE_SHARE * (known + unknown);
  if (!fits || !met.has("key") || !met.has("value")) return undefined;
  return met.has("feature_lists") ? SEQUENCE_EXAMPLE : EXAMPLE;
}
