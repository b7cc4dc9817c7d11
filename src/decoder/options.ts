import type { DescMessage } from "@bufbuild/protobuf";
import { anyOf, checkOptions, oneOf, type Rule, type Rules, STRING, STRINGS, wholeNumber } from "../check-options.ts";
import { WirecolError } from "../errors.ts";
import { Schema } from "../schema/schema.ts";
import type { CompileOptions, PartOptions } from "./types.ts";

const ON_ERROR = oneOf(["fail", "skip"]);

export const SCHEMA: Rule = {
  expected: "a Schema, such as Schema.fromProto(text)",
  accepts: (value) => value instanceof Schema,
};

const MESSAGE_TYPE: Rule = {
  expected: "the name of a type or a protobuf-es message descriptor",
  accepts: (value) => typeof value === "string" || (value as DescMessage | null)?.kind === "message",
};

const COMPILE_RULES: Rules<CompileOptions> = {
  schema: SCHEMA,
  message: MESSAGE_TYPE,
  fields: { ...STRINGS, expected: "an array of paths or expressions" },
  rows: { ...STRING, expected: "a path" },
  where: anyOf("a condition or an array of conditions", STRING, STRINGS),
  onError: ON_ERROR,
  mapping: oneOf(["schema", "wire"]),
};

export const PART_RULES: Rules<PartOptions> = {
  start: wholeNumber(0, 2 ** 31 - 1),
  maxBytes: { expected: "a number that is not negative", accepts: (value) => typeof value === "number" && value >= 0 },
  onError: ON_ERROR,
};

/** Checks the options as a caller without types may give them, and finds the message type. */
export function resolveOptions(options: CompileOptions): { schema: Schema; message: DescMessage } {
  checkOptions("compile", options, COMPILE_RULES);
  const { schema, message } = options;
  if (message === undefined) throw new WirecolError("argument", `compile needs "message": ${MESSAGE_TYPE.expected}.`);
  if (typeof message === "string") {
    if (!schema) throw new WirecolError("argument", `To find the message "${message}", give a "schema".`);
    return { schema, message: schema.message(message) };
  }
  // The plan compares types by identity, so all must come from one registry.
  const owner = schema ?? Schema.fromDescriptors(message);
  // A map's entry type is in no registry.
  return { schema: owner, message: message.proto.options?.mapEntry ? message : owner.message(message.typeName) };
}
