import { type DescField, type DescMessage, fromBinary, ScalarType, toBinary } from "@bufbuild/protobuf";
import { isReflectMessage, type ReflectMessage, reflect } from "@bufbuild/protobuf/reflect";
import { FeatureSet_FieldPresence as Presence } from "@bufbuild/protobuf/wkt";
import { Random } from "./random.ts";

const LEFT_OUT = 0.1;

/**
 * The records of a small file, then varied copies of them up to `bytes`, no two alike. A processor would learn the
 * branches of exact copies by heart.
 */
export function variedCopies(type: DescMessage, records: readonly Uint8Array[], bytes: number): Uint8Array[] {
  const random = new Random(20270103);
  const distinct = new Map<string, Uint8Array>();
  for (let index = 0, total = 0; total < bytes; index++) {
    const message = fromBinary(type, records[index % records.length]);
    if (index >= records.length) vary(reflect(type, message), random);
    const record = Buffer.from(toBinary(type, message));
    const key = record.toString("latin1");
    if (!distinct.has(key)) total += record.length;
    distinct.set(key, record);
  }
  return [...distinct.values()];
}

/** Leaves out a tenth of the fields and elements, and takes up to half off each integer. Maps stay as they are. */
function vary(message: ReflectMessage, random: Random): void {
  for (const field of message.fields.filter((field) => message.isSet(field))) {
    if (field.fieldKind === "list") {
      const list = message.get(field);
      const kept = [...list].filter(() => !random.chance(LEFT_OUT));
      list.clear();
      for (const item of kept) list.add(variedValue(field, item, random));
    } else if (field.presence !== Presence.LEGACY_REQUIRED && random.chance(LEFT_OUT)) {
      message.clear(field);
    } else if (field.fieldKind !== "map") {
      message.set(field, variedValue(field, message.get(field), random));
    }
  }
}

function variedValue({ scalar }: DescField, value: unknown, random: Random): unknown {
  if (isReflectMessage(value)) vary(value, random);
  if (scalar === undefined || scalar === ScalarType.FLOAT || scalar === ScalarType.DOUBLE) return value;
  const thousandths = random.between(0, 500);
  if (typeof value === "bigint") return value - (value * BigInt(thousandths)) / 1000n;
  return typeof value === "number" ? value - Math.trunc((value * thousandths) / 1000) : value;
}
