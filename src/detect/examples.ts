import { type DeclaredMessage, modelOf } from "../schema/model.ts";
import { FieldCursor, Status, WireType } from "../wire/cursor.ts";
import { FieldCounter } from "./field-counter.ts";
import { DOUBTFUL_TYPE_SHARE } from "./thresholds.ts";

/** The tags and lengths of a map, an entry, its key and its value. */
const MIN_FEATURE_BYTES = 8;
const PROBED_RECORDS = 16;

type Span = { readonly data: Uint8Array; readonly start: number; readonly end: number };

/** The type, if most of these records are tf.Examples or tf.SequenceExamples with features. */
export async function exampleTypeOf(records: readonly Span[]): Promise<DeclaredMessage | undefined> {
  // Most other records fail this, which spares loading the .proto parser.
  const first = records.filter(({ start, end }) => end - start >= MIN_FEATURE_BYTES).slice(0, PROBED_RECORDS);
  if (!first.some(startsWithFeature)) return undefined;
  const { EXAMPLE, exampleSchema, SEQUENCE_EXAMPLE } = await import("../tensor/example-schema.ts");
  const typeNamed = (name: string): DeclaredMessage => modelOf(exampleSchema(), exampleSchema().message(name));
  // On the wire an Example is a SequenceExample with only a context.
  const counter = new FieldCounter(typeNamed(SEQUENCE_EXAMPLE));
  let [known, unknown, sound] = [0, 0, 0];
  for (const { data, start, end } of records) {
    if (!counter.count(data, start, end, end)) continue;
    [known, unknown, sound] = [known + counter.known, unknown + counter.unknown, sound + 1];
  }
  const met = new Set(Array.from(counter.met, ({ name }) => name));
  const fits = sound >= records.length / 2 && unknown < DOUBTFUL_TYPE_SHARE * (known + unknown);
  if (!fits || !met.has("key") || !met.has("value")) return undefined;
  return typeNamed(met.has("feature_lists") ? SEQUENCE_EXAMPLE : EXAMPLE);
}

/** Whether the record's field 1 or 2 starts with what could be an entry of a map of features: a key and a value. */
function startsWithFeature({ data, start, end }: Span): boolean {
  const payloadOf = (message: FieldCursor | undefined, number: number): FieldCursor | undefined =>
    message?.findField(number) === Status.OK && message.wireType === WireType.DELIMITED ? message.nested() : undefined;
  return [1, 2].some((features) => {
    const entry = (): FieldCursor | undefined => payloadOf(payloadOf(new FieldCursor(data, start, end), features), 1);
    return payloadOf(entry(), 1) && payloadOf(entry(), 2);
  });
}
