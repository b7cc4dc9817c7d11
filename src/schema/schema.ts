import {
  create,
  type DescExtension,
  type DescFile,
  type DescMessage,
  type FileRegistry,
  toBinary,
} from "@bufbuild/protobuf";
import { FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";
import { WirecolError } from "../errors.ts";
import { didYouMean } from "../suggest.ts";
import { Budget } from "./budget.ts";
import type { Defects } from "./defects.ts";
import { readDescriptorSet, type ZstdMaker, zstdFor } from "./descriptor-set.ts";
import { explainUnusable, noticesOf } from "./explain-defects.ts";
import { link } from "./link.ts";
import { parseProto } from "./parser/file.ts";
import { withoutUnusable } from "./prune.ts";
import { quote, type SchemaFile } from "./schema-file.ts";
import { withWellKnownTypes } from "./well-known.ts";

type DescriptorSets = Uint8Array | ArrayBuffer | readonly (Uint8Array | ArrayBuffer)[];

/** Message types, linked and checked, ready to be compiled. */
export class Schema {
  /** The schema's types and the well-known ones, as protobuf-es descriptors. */
  readonly registry: FileRegistry;
  /** What is missing or was left out, in sentences. A type that `message` returns needs none of it. */
  readonly notices: readonly string[];
  readonly #defects: Defects | undefined;
  /** The files that were given and those that they import. */
  readonly #own: FileRegistry;
  #extensions: Map<string, DescExtension[]> | undefined;

  /** Not for users: call one of the `from` methods, or `loadSchema`. */
  constructor(files: readonly SchemaFile[]) {
    const { registry, defects } = link(files);
    this.#defects = defects;
    this.#own = withoutUnusable(registry, defects);
    this.registry = withoutUnusable(withWellKnownTypes(registry), defects);
    this.notices = defects ? noticesOf(defects) : [];
  }

  /** From one or more `FileDescriptorSet`s or buf images: binary or JSON, plain or gzipped, with files in any order. */
  static fromDescriptorSet(bytes: DescriptorSets): Schema {
    return new Schema(filesIn([bytes].flat().map(asBytes)));
  }

  /** Like `fromDescriptorSet`, but it also reads zstd, which it loads only when needed. */
  static async loadDescriptorSet(bytes: DescriptorSets): Promise<Schema> {
    const sets = [bytes].flat().map(asBytes);
    return new Schema(filesIn(sets, await zstdFor(sets)));
  }

  /** From the text of one .proto file, or of several by the paths that import them. */
  static fromProto(source: string | Readonly<Record<string, string>>): Schema {
    const budget = new Budget();
    const texts = Object.entries(typeof source === "string" ? { "schema.proto": source } : (source ?? {}));
    const parse = ([path, text]: [string, unknown]): SchemaFile => {
      if (typeof text === "string") return parseProto(path, text, budget);
      throw new WirecolError("argument", "Schema.fromProto takes .proto text, or an object of paths and their texts.");
    };
    return new Schema(nonEmpty(texts, ".proto file").map(parse));
  }

  /** From protobuf-es descriptors, such as generated code exports. Their whole files and imports come along. */
  static fromDescriptors(...descriptors: readonly (DescFile | DescMessage)[]): Schema {
    const files = new Set(nonEmpty(descriptors, "descriptor").map(fileOf));
    for (const file of files) for (const dependency of file.dependencies) files.add(dependency);
    return new Schema(Array.from(files, ({ proto }) => ({ proto })));
  }

  /** The message with this full name, or the only one whose name ends in it. Throws if it cannot be used. */
  message(name: string): DescMessage {
    if (typeof name !== "string") throw new WirecolError("argument", "The name of a message must be a string.");
    const exact = this.#withFullName(name.replace(/^\./, ""));
    if (exact) return exact;
    const matching = (names: string[]): string[] => names.filter((full) => full.endsWith(`.${name}`));
    // A name means one of the user's own messages before it means one of Google's.
    const all = [...new Set([...namesOf(this.#own), ...this.unusableMessages()])];
    const own = all.filter((full) => !full.startsWith("google.protobuf."));
    const names = [own, all, namesOf(this.registry)].map(matching).find(({ length }) => length > 0) ?? [];
    if (names.length === 1) return this.#withFullName(names[0]) as DescMessage;
    if (names.length === 0) {
      const reason = `The schema has no message ${quote(name)}.${didYouMean(name, all)}`;
      throw new WirecolError("argument", [reason, ...this.notices].join(" "));
    }
    const listed = names.slice(0, 10).join(", ") + (names.length > 10 ? ", ..." : "");
    throw new WirecolError(
      "argument",
      `${names.length} messages are named ${quote(name)}. Give the full name: ${listed}.`,
    );
  }

  #withFullName(name: string): DescMessage | undefined {
    if (this.#defects?.refusedMessages.has(name)) throw explainUnusable(name, this.#defects);
    return this.registry.getMessage(name);
  }

  /** The usable messages of the schema's files and their imports, nested ones included and map entries left out. */
  messages(): DescMessage[] {
    return messagesOf(this.#own).filter(({ typeName }) => !this.#defects?.refusedMessages.has(typeName));
  }

  /** The full names of the messages that need something missing, broken or declared twice. `message` says what. */
  unusableMessages(): string[] {
    return [...(this.#defects?.refusedMessages ?? [])];
  }

  /** The extensions of a message that the schema knows, by number. */
  extensionsOf(message: DescMessage): DescExtension[] {
    this.#extensions ??= indexExtensions(this.#own);
    return this.#extensions.get(message.typeName)?.slice() ?? [];
  }

  /** The schema as a serialised `FileDescriptorSet`, each file after its imports. */
  toDescriptorSet(): Uint8Array {
    const file = Array.from(this.#own.files, ({ proto }) => proto);
    return toBinary(FileDescriptorSetSchema, create(FileDescriptorSetSchema, { file }));
  }
}

function filesIn(sets: readonly Uint8Array[], zstd?: ZstdMaker): SchemaFile[] {
  const budget = new Budget();
  return nonEmpty(sets, "descriptor set").flatMap((set) => readDescriptorSet(set, budget, zstd));
}

function messagesOf(registry: FileRegistry): DescMessage[] {
  return [...registry].filter((type) => type.kind === "message");
}

function namesOf(registry: FileRegistry): string[] {
  return messagesOf(registry).map(({ typeName }) => typeName);
}

function indexExtensions(registry: FileRegistry): Map<string, DescExtension[]> {
  const byExtendee = new Map<string, DescExtension[]>();
  const extensions = [...registry].filter((type) => type.kind === "extension");
  for (const extension of extensions.sort((a, b) => a.number - b.number)) {
    const list = byExtendee.get(extension.extendee.typeName) ?? [];
    // Custom options may share a number, and a decoder can give it only one meaning.
    if (list.at(-1)?.number !== extension.number) list.push(extension);
    byExtendee.set(extension.extendee.typeName, list);
  }
  return byExtendee;
}

function nonEmpty<T>(items: readonly T[], what: string): readonly T[] {
  if (items.length === 0) throw new WirecolError("argument", `A schema needs at least one ${what}.`);
  return items;
}

function asBytes(input: Uint8Array | ArrayBuffer): Uint8Array {
  if (ArrayBuffer.isView(input)) return new Uint8Array(input.buffer, input.byteOffset, input.byteLength);
  if (input instanceof ArrayBuffer) return new Uint8Array(input);
  throw new WirecolError("argument", "Schema.fromDescriptorSet takes bytes. For .proto text, use Schema.fromProto.");
}

function fileOf(descriptor: DescFile | DescMessage): DescFile {
  const file = descriptor?.kind === "file" ? descriptor : descriptor?.file;
  if (file?.kind === "file") return file;
  throw new WirecolError("argument", "Schema.fromDescriptors takes protobuf-es descriptors of files or messages.");
}
