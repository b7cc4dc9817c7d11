import { WirecolError } from "../errors.ts";
import { type FieldType, isNumberType, NUMBER_FORMATS } from "../schema/field-types.ts";
import { type FieldModel, fieldModel, MessageModel } from "../schema/model.ts";
import { WireType } from "../wire/cursor.ts";
import { classify, misfit } from "./classify.ts";
import { Evidence, type FieldEvidence, MessageEvidence, type Overrides } from "./evidence.ts";
import type { InputFault, WireRecord } from "./fault.ts";
import { foldRecursion } from "./recursion.ts";

export const ROOT_NAME = "Record";

/** Past this many fields the deepest messages stay as bytes. */
const MAX_GUESSED_FIELDS = 3000;
const MAX_NAME_LENGTH = 40;

export class GuessedMessage extends MessageModel<GuessedField> {
  /** Why no declaration takes in all of its fields. */
  readonly misfits: string[] = [];
}

export interface GuessedField extends FieldModel {
  readonly message: GuessedMessage | null;
  /** Why a schema must call this message `bytes` if nothing is to be lost. */
  readonly caveat?: string;
}

export interface Guess {
  readonly root: GuessedMessage;
  /** For each field that nearly always holds a message, the first value that does not. */
  readonly oddities: readonly InputFault[];
}

/** Hands every record of the input to `visit`, which returns the fault of one that is no message. It may be called twice. */
export type RecordFeed = (visit: (record: WireRecord) => InputFault | undefined) => Promise<unknown>;

/** Guesses the type of some records from all of them. */
export async function guessModel(feed: RecordFeed, overrides?: Overrides): Promise<Guess> {
  const evidence = new Evidence(overrides);
  await feed((record) => evidence.add(record));
  if (foldRecursion(evidence)) await feed((record) => evidence.add(record));
  return conclude(evidence);
}

/** Guesses from one record alone. */
export function guessOne(record: WireRecord): MessageModel {
  const evidence = new Evidence();
  evidence.add(record);
  return conclude(evidence).root;
}

/** Reads overrides spelled `2.1=string` or `f2.f1=string`. */
export function parseOverrides(texts: readonly string[]): Overrides {
  const types = [...Object.keys(NUMBER_FORMATS).filter((type) => type !== "enum"), "string", "bytes", "message"];
  const overrides = new Map<string, FieldType>();
  for (const text of texts) {
    const [, path, type] = /^\s*(f?\d+(?:\.f?\d+)*)\s*=\s*(\w+)\s*$/.exec(text) ?? [];
    if (!types.includes(type)) {
      const reason = `"${text}" is not a path of field numbers and a type, such as 2.1=string.`;
      throw new WirecolError("argument", `${reason} The types are ${types.join(", ")}.`);
    }
    const numbers = path.replaceAll("f", "").split(".").map(Number);
    overrides.set(numbers.join("."), type as FieldType);
    // To name a field is to say that those on the way to it are messages.
    while (numbers.pop() && numbers.length > 0) overrides.set(numbers.join("."), "message");
  }
  return overrides;
}

function conclude({ root, overrides }: Evidence): Omit<Guess, "faults"> {
  const models = new Map<MessageEvidence, { model: GuessedMessage; fields: GuessedField[] }>();
  const oddities: InputFault[] = [];
  const unused = new Set(overrides.keys());
  let fieldCount = 0;

  function modelFor(message: MessageEvidence): GuessedMessage {
    let guessed = models.get(message);
    if (!guessed) {
      const name = message === root ? ROOT_NAME : `F${message.path.replaceAll(".", "_")}`;
      const fields: GuessedField[] = [];
      const model = new GuessedMessage(name.length > MAX_NAME_LENGTH ? `Deep${models.size}` : name, () => fields);
      if (message.overflowed) model.misfits.push("it has too many field numbers");
      guessed = { model, fields };
      models.set(message, guessed);
      fieldCount += message.fields.size;
    }
    return guessed.model;
  }

  function describeMessage(field: FieldEvidence): Pick<GuessedField, "message" | "caveat"> {
    const { failures, firstFailure, override } = field;
    const inner = field.message ?? new MessageEvidence(field.path, 0);
    const crowded = !models.has(inner) && fieldCount + inner.fields.size > MAX_GUESSED_FIELDS && !override;
    if (crowded) return { message: null, caveat: "the schema would be too large" };
    if (firstFailure) oddities.push(firstFailure);
    const message = modelFor(inner);
    if (field.tooDeep) return { message, caveat: "it is nested too deep" };
    return { message, caveat: failures > 0 && !override ? "some of its values do not parse" : undefined };
  }

  function describe(field: FieldEvidence, type: FieldType): GuessedField {
    const { number } = field;
    const packed = isNumberType(type) && field.counts[WireType.DELIMITED] > 0;
    const model = fieldModel({ number, name: `f${number}`, type, repeated: field.repeated || packed, packed });
    const isMessage = type === "message" || type === "group";
    return Object.assign(model, isMessage ? describeMessage(field) : { message: null, caveat: undefined });
  }

  modelFor(root);
  // The map grows during this loop, breadth first, so the limit on fields cuts off the deepest messages.
  for (const [message, { model, fields }] of models) {
    for (const field of [...message.fields.values()].sort((a, b) => a.number - b.number)) {
      const type = classify(field);
      const reason = misfit(field, type);
      if (reason) model.misfits.push(reason);
      fields.push(describe(field, type));
      unused.delete(field.path);
    }
  }
  for (const path of unused) throw new WirecolError("argument", `The input has no field ${path}.`);
  return {
    root: modelFor(root),
    oddities: oddities.sort((a, b) => a.record - b.record || a.offset - b.offset),
  };
}
