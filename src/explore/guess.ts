import { WirecolError } from "../errors.ts";
import { WireType } from "../wire/cursor.ts";
import { classify, misfit } from "./classify.ts";
import { Evidence, type FieldEvidence, MessageEvidence, type Overrides } from "./evidence.ts";
import { type Fault, Faults, type WireRecord } from "./fault.ts";
import { foldRecursion } from "./recursion.ts";
import { type FieldShape, isNumeric, type Shape, type ValueType, WIRE_TYPES } from "./shape.ts";

export const ROOT_NAME = "Record";

/** Past this many fields the deepest messages stay as bytes. */
const MAX_GUESSED_FIELDS = 3000;
const MAX_NAME_LENGTH = 40;

export interface GuessedShape extends Shape {
  /** In order of number. */
  readonly fields: Map<number, GuessedField>;
  /** Why no declaration takes in all of its fields. */
  readonly misfits: string[];
}

export interface GuessedField extends FieldShape {
  readonly message?: GuessedShape;
  readonly packed: boolean;
  /** Why a schema must call this message `bytes` if nothing is to be lost. */
  readonly caveat?: string;
}

export interface Guess {
  readonly root: GuessedShape;
  /** Records that are not messages. */
  readonly faults: Faults;
  /** For each field that nearly always holds a message, the first value that does not. */
  readonly oddities: readonly Fault[];
}

/** Hands every record of the input to `visit`. It may be called twice. */
export type Pass = (visit: (record: WireRecord) => void) => Promise<unknown>;

/** Guesses the type of some records from all of them. */
export async function guessShape(pass: Pass, overrides?: Overrides): Promise<Guess> {
  const evidence = new Evidence(overrides);
  await pass((record) => evidence.add(record));
  if (foldRecursion(evidence)) {
    evidence.faults = new Faults();
    await pass((record) => evidence.add(record));
  }
  return conclude(evidence);
}

/** Guesses from one record alone. */
export function guessOne(record: WireRecord): Shape {
  const evidence = new Evidence();
  evidence.add(record);
  return conclude(evidence).root;
}

/** Reads overrides spelled `2.1=string` or `f2.f1=string`. */
export function parseOverrides(texts: readonly string[]): Overrides {
  const types = Object.keys(WIRE_TYPES).filter((type) => type !== "enum" && type !== "group");
  const overrides = new Map<string, ValueType>();
  for (const text of texts) {
    const [, path, type] = /^\s*(f?\d+(?:\.f?\d+)*)\s*=\s*(\w+)\s*$/.exec(text) ?? [];
    if (!types.includes(type)) {
      const reason = `"${text}" is not a path of field numbers and a type, such as 2.1=string.`;
      throw new WirecolError("argument", `${reason} The types are ${types.join(", ")}.`);
    }
    const numbers = path.replaceAll("f", "").split(".").map(Number);
    overrides.set(numbers.join("."), type as ValueType);
    // To name a field is to say that those on the way to it are messages.
    while (numbers.pop() && numbers.length > 0) overrides.set(numbers.join("."), "message");
  }
  return overrides;
}

function conclude({ root, faults, overrides }: Evidence): Guess {
  const shapes = new Map<MessageEvidence, GuessedShape>();
  const oddities: Fault[] = [];
  const unused = new Set(overrides.keys());
  let fieldCount = 0;

  function shapeOf(message: MessageEvidence): GuessedShape {
    let shape = shapes.get(message);
    if (!shape) {
      const name = message === root ? ROOT_NAME : `F${message.path.replaceAll(".", "_")}`;
      const misfits = message.overflowed ? ["it has too many field numbers"] : [];
      shape = { name: name.length > MAX_NAME_LENGTH ? `Deep${shapes.size}` : name, fields: new Map(), misfits };
      shapes.set(message, shape);
      fieldCount += message.fields.size;
    }
    return shape;
  }

  function describe(field: FieldEvidence, type: ValueType): GuessedField {
    const { number, message, failures, firstFailure, override } = field;
    const packed = isNumeric(type) && field.counts[WireType.DELIMITED] > 0;
    const plain = { number, name: `f${number}`, type, repeated: field.repeated || packed, packed };
    if (type !== "message" && type !== "group") return plain;
    const inner = message ?? new MessageEvidence(field.path, 0);
    const crowded = !shapes.has(inner) && fieldCount + inner.fields.size > MAX_GUESSED_FIELDS && !override;
    if (crowded) return { ...plain, caveat: "the schema would be too large" };
    if (firstFailure) oddities.push(firstFailure);
    const shaped = { ...plain, message: shapeOf(inner) };
    if (field.tooDeep) return { ...shaped, caveat: "it is nested too deep" };
    return failures > 0 && !override ? { ...shaped, caveat: "some of its values do not parse" } : shaped;
  }

  shapeOf(root);
  // The map grows as it is walked, a level at a time, so it is the deepest messages that find no room.
  for (const [message, shape] of shapes) {
    for (const field of [...message.fields.values()].sort((a, b) => a.number - b.number)) {
      const type = classify(field);
      const reason = misfit(field, type);
      if (reason) shape.misfits.push(reason);
      shape.fields.set(field.number, describe(field, type));
      unused.delete(field.path);
    }
  }
  for (const path of unused) throw new WirecolError("argument", `The input has no field ${path}.`);
  return { root: shapeOf(root), faults, oddities: oddities.sort((a, b) => a.record - b.record || a.offset - b.offset) };
}
