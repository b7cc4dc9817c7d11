/** From `descriptorSource` and `messageType` to a message type. */
import type { DescFile, DescMessage } from "@bufbuild/protobuf";
import { AnySchema } from "@bufbuild/protobuf/wkt";
import { refuseDetached } from "../bytes.ts";
import { WirecolError } from "../errors.ts";
import { mapEntryOf } from "../schema/fields.ts";
import { type DeclaredMessage, modelOf } from "../schema/model.ts";
import { Schema } from "../schema/schema.ts";
import { didYouMean } from "../suggest.ts";
import { RecentCache } from "./recent-cache.ts";
import { argumentError } from "./tensor.ts";

/**
 * `"local://"` for the well-known and the registered types, a `Schema`, or a `FileDescriptorSet`: as bytes, after
 * `"bytes://"` with one code unit a byte, or in Node as a path or `file://` URL.
 */
export type DescriptorSource = string | URL | Uint8Array | Schema;

const BYTES_PREFIX = "bytes://";
const registered: Schema[] = [];
const localSchemas = new RecentCache<Schema>();
const inlineSchemas = new RecentCache<Schema>();
const loadedSets: { bytes: Uint8Array; schema: Schema }[] = [];
const LOADED_SETS = 16;

/** Adds types to `local://`. Where two definitions of a message disagree, the later one holds. */
export function registerTypes(...sources: readonly (Schema | Uint8Array | DescFile | DescMessage)[]): void {
  for (const source of sources) {
    const schema =
      source instanceof Schema
        ? source
        : source instanceof Uint8Array
          ? loadSet(source)
          : Schema.fromDescriptors(source);
    if (registered.includes(schema)) registered.splice(registered.indexOf(schema), 1);
    registered.push(schema);
  }
  localSchemas.clear();
}

/** Whether the source names a file, which only Node's entry point can read. */
export function isFileSource(source: unknown): source is string | URL {
  if (typeof source !== "string") return source instanceof URL;
  return source !== "" && source !== "local://" && !source.startsWith(BYTES_PREFIX);
}

export function findMessageType(source: DescriptorSource | undefined, messageType: string): DeclaredMessage {
  if (typeof messageType !== "string") throw argumentError("messageType must be the full name of a message.");
  const schema = schemaOf(source ?? "", messageType);
  const message = lookUp(schema, messageType);
  if (message) return modelOf(schema, message);
  // This throws, and says what the type lacks.
  if (schema.unusableMessages().includes(messageType)) schema.message(messageType);
  const isLocal = !source || source === "local://";
  const names = (isLocal ? registered : [schema]).flatMap((each) => each.messages().map(({ typeName }) => typeName));
  const advice = isLocal ? " Pass a descriptorSource, or call registerTypes first." : "";
  throw argumentError(`No message has the full name "${messageType}".${didYouMean(messageType, names)}${advice}`);
}

function schemaOf(source: DescriptorSource, messageType: string): Schema {
  if (source instanceof Schema) return source;
  if (source instanceof Uint8Array) return loadSet(source);
  if (isFileSource(source as unknown))
    throw argumentError("Only Node can read descriptorSource from a file. Pass its bytes.");
  if (typeof source !== "string") throw argumentError("descriptorSource must be a string, a Uint8Array or a Schema.");
  if (!source.startsWith(BYTES_PREFIX)) return localSchemas.get(messageType, () => localSchema(messageType));
  return inlineSchemas.get(source, () => {
    if (/[^\0-\xff]/.test(source)) throw argumentError("After bytes://, each code unit must be one byte, 0 to 255.");
    return loadSet(Uint8Array.from(source.slice(BYTES_PREFIX.length), (unit) => unit.charCodeAt(0)));
  });
}

/** Sets are recognised by their contents, since a caller may reuse a buffer or read the same file again. */
export function loadSet(bytes: Uint8Array): Schema {
  refuseDetached(bytes, "The descriptor set");
  const known = loadedSets.find((set) => sameBytes(set.bytes, bytes));
  if (known) return known.schema;
  const copy = new Uint8Array(bytes);
  const schema = Schema.fromDescriptorSet(copy);
  if (loadedSets.unshift({ bytes: copy, schema }) > LOADED_SETS) loadedSets.pop();
  return schema;
}

function sameBytes(a: Uint8Array, b: Uint8Array): boolean {
  if (a.length !== b.length) return false;
  for (let index = 0; index < a.length; index++) if (a[index] !== b[index]) return false;
  return true;
}

function localSchema(messageType: string): Schema {
  const holders = registered.filter((schema) => lookUp(schema, messageType));
  if (holders.length <= 1) return holders[0] ?? Schema.fromDescriptors(AnySchema);
  try {
    // Each may bring extensions of its own.
    const merged = Schema.fromDescriptorSet(holders.map((schema) => schema.toDescriptorSet()));
    return lookUp(merged, messageType) ? merged : holders[holders.length - 1];
  } catch (error) {
    if (error instanceof WirecolError) return holders[holders.length - 1];
    throw error;
  }
}

/** A map's entry type counts too, since a map decodes to its entries. */
function lookUp({ registry }: Schema, name: string): DescMessage | undefined {
  const message = registry.getMessage(name);
  if (message) return message;
  const parent = registry.getMessage(name.slice(0, name.lastIndexOf(".")));
  const maps = parent?.fields.filter((field) => field.fieldKind === "map");
  return maps?.map(mapEntryOf).find((entry) => entry.typeName === name);
}
