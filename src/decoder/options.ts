import type { DescMessage } from "@bufbuild/protobuf";
import { WirecolError } from "../errors.ts";
import { Schema } from "../schema/schema.ts";
import { didYouMean } from "../suggest.ts";
import type { CompileOptions } from "./types.ts";

const NAMES: readonly (keyof CompileOptions)[] = ["schema", "message", "fields", "rows", "onError", "mapping"];

/** Checks the options as a caller without types may give them, and finds the message type. */
export function resolveOptions(options: CompileOptions): { schema: Schema; message: DescMessage } {
  const require = (condition: boolean, reason: string): void => {
    if (!condition) throw new WirecolError("argument", reason);
  };
  require(typeof options === "object" && options !== null, "compile takes an object: { schema, message, fields }.");
  for (const name of Object.keys(options)) {
    if (!(NAMES as readonly string[]).includes(name))
      require(false, `compile has no option "${name}".${didYouMean(name, NAMES)}`);
  }
  const { schema, message, fields = [], rows = "", onError = "fail", mapping = "schema" } = options;
  require(Array.isArray(fields) &&
    fields.every((path) => typeof path === "string"), '"fields" must be an array of paths.');
  require(typeof rows === "string", '"rows" must be a path.');
  require(onError === "fail" || onError === "skip", '"onError" must be "fail" or "skip".');
  require(mapping === "schema" || mapping === "wire", '"mapping" must be "schema" or "wire".');
  require(schema === undefined ||
    schema instanceof Schema, '"schema" must be a Schema, such as Schema.fromProto(text).');
  if (typeof message === "string") {
    require(schema !== undefined, `To find the message "${message}", give a "schema".`);
    return { schema: schema as Schema, message: (schema as Schema).message(message) };
  }
  require(message?.kind === "message", '"message" must be the name of a type or a protobuf-es message descriptor.');
  // The plan compares types by identity, so all must come from one registry.
  const owner = schema ?? Schema.fromDescriptors(message);
  // A map's entry type is in no registry.
  return { schema: owner, message: message.proto.options?.mapEntry ? message : owner.message(message.typeName) };
}
