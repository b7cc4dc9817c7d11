import {
  create,
  createFileRegistry,
  type DescFile,
  type FileRegistry,
  maximumEdition,
  minimumEdition,
} from "@bufbuild/protobuf";
import {
  Edition,
  type FieldDescriptorProto,
  type FileDescriptorProto,
  FileDescriptorSetSchema,
} from "@bufbuild/protobuf/wkt";
import { WirecolError } from "../errors.ts";
import { checkCopy } from "./copies.ts";
import { Defects, isOption } from "./defects.ts";
import { checkFeatures } from "./features.ts";
import { importsOf, type OrderedFiles, orderByImports, viewFrom } from "./imports.ts";
import { checkMapEntry, checkSetMember, linkField } from "./link-fields.ts";
import { checkEnumNumbers, checkMessageNumbers, isExtensionNumber } from "./numbers.ts";
import { setCustomOptions, setStandardOptions } from "./options.ts";
import { usablePart } from "./prune.ts";
import { Resolver, type Unresolved } from "./resolver.ts";
import { errorAt, errorIn, quote, type SchemaFile } from "./schema-file.ts";
import { createRoot, type Definition, type DefinitionOf, declareFile, type FileSymbols } from "./symbols.ts";
import { WELL_KNOWN_FILES } from "./well-known.ts";

export interface Linked {
  /** It has the types that can be used, and in place of each other message an empty one, for those nested in it. */
  readonly registry: FileRegistry;
  /** Undefined if nothing is missing, left out or declared twice. */
  readonly defects: Defects | undefined;
}

/** Resolves and checks files, completing their descriptor protos in place, and builds their types. */
export function link(given: readonly SchemaFile[]): Linked {
  const leftOut = new LeftOut(given);
  const files = given.filter((file) => !leftOut.has(file));
  const ordered = orderByImports(files, (file, error) => leftOut.add(file, error));
  const knownErrors = leftOut.errors.size;
  const linker = new Linker(ordered);
  const linked: FileSymbols[] = [];
  for (const [name, file] of ordered) {
    leftOut.attempt(file, () => linked.push(linker.add(file)));
    // To the files that import it, it is now missing.
    if (leftOut.has(file)) ordered.delete(name);
  }
  for (const file of files) {
    const first = ordered.get(file.proto.name);
    if (first && file.proto !== first.proto && !WELL_KNOWN_FILES.has(file.proto.name)) checkCopy(file, first);
  }
  // With nothing left, the first error says more than an empty schema would.
  if (linked.length === 0) for (const error of leftOut.errors.values()) throw error;
  const missing = [...new Set(Array.from(ordered.values(), importsOf).flat())].filter((name) => !ordered.has(name));
  const isWhole = missing.length === 0 && leftOut.errors.size === 0 && !linker.hasRivals;
  const defects = isWhole ? undefined : new Defects(linked, linker.unresolved, missing, leftOut.errors);
  const registry = buildRegistry(
    linked.map(({ file }) => (defects ? usablePart(file.proto, ordered, defects) : file.proto)),
  );
  for (const symbols of linked) {
    const { file } = symbols;
    const desc = registry.getFile(file.proto.name) as DescFile;
    // What is written out or linked again must be the whole file, or an emptied message would pass for a real one.
    Object.assign(desc, { proto: file.proto });
    if (!file.source) continue;
    leftOut.attempt(file, () => {
      checkFeatures(file, desc);
      setCustomOptions(symbols, registry, isWhole, () => linker.resolver(file, importsOf(file)));
    });
  }
  if (leftOut.errors.size === knownErrors) return { registry, defects };
  // The files that just failed had a part in linking the others. All options are set by now.
  return link(
    given.map((file) => ({
      ...file,
      error: leftOut.errors.get(file),
      source: file.source && { ...file.source, options: [] },
    })),
  );
}

/** The incidental files that have an error. */
class LeftOut {
  readonly errors = new Map<SchemaFile, WirecolError>();

  constructor(files: readonly SchemaFile[]) {
    for (const file of files) if (file.error) this.add(file, file.error);
  }

  has(file: SchemaFile): boolean {
    return this.errors.has(file);
  }

  /** Throws the error if the file cannot be left out. The built-in file would silently replace a well-known one. */
  add(file: SchemaFile, error: unknown): void {
    const isSchemaError = error instanceof WirecolError && error.kind === "schema";
    if (!isSchemaError || !file.isIncidental || WELL_KNOWN_FILES.has(file.proto.name)) throw error;
    this.errors.set(file, error);
  }

  attempt(file: SchemaFile, action: () => void): void {
    try {
      if (!this.has(file)) action();
    } catch (error) {
      this.add(file, error);
    }
  }
}

function buildRegistry(file: FileDescriptorProto[]): FileRegistry {
  try {
    return createFileRegistry(create(FileDescriptorSetSchema, { file }));
  } catch (cause) {
    // protobuf-es reads some custom options itself, and those can be damaged.
    throw new WirecolError("schema", `The schema is invalid: ${(cause as Error).message}.`, {}, { cause });
  }
}

class Linker {
  /** By the field or method that has the name. */
  readonly unresolved = new Map<object, Unresolved>();
  /** Whether two files have declared the same name, or the same number for an extension. */
  hasRivals = false;
  readonly #files: OrderedFiles;
  readonly #root: Definition = createRoot();
  readonly #extensions = new Map<string, { file: SchemaFile; name: string }>();

  constructor(files: OrderedFiles) {
    this.#files = files;
  }

  resolver(file: SchemaFile, imports: readonly string[]): Resolver {
    const view = viewFrom(file, imports, this.#files);
    const needsView = file.source || view.missing.length > 0 || this.hasRivals;
    return new Resolver(file, this.#root, needsView ? view : undefined);
  }

  /** Links a file whose imports have been added. */
  add(file: SchemaFile): FileSymbols {
    const symbols = declareFile(this.#root, file);
    this.hasRivals ||= symbols.hasRivals;
    if (WELL_KNOWN_FILES.get(file.proto.name)?.proto === file.proto) return symbols;
    checkSyntax(file);
    setStandardOptions(file);
    for (const type of symbols.enums) checkEnumNumbers(file, type);
    const resolver = this.resolver(file, file.proto.dependency);
    for (const message of symbols.messages) {
      checkMessageNumbers(file, message);
      for (const field of message.proto.field) {
        if (linkField(file, resolver, message, field)) checkSetMember(file, message, field, message);
      }
      if (message.proto.options?.mapEntry) checkMapEntry(file, message);
    }
    for (const { field, scope } of symbols.extensions) {
      const extendee = resolver.message(field.extendee, scope, field, "extendee");
      if (!extendee) continue;
      this.#addExtension(file, scope, field, extendee);
      if (linkField(file, resolver, scope, field)) checkSetMember(file, scope, field, extendee);
    }
    for (const method of file.proto.service.flatMap((service) => service.method)) {
      method.inputType = resolver.message(method.inputType, symbols.package, method, "type")?.name ?? method.inputType;
      method.outputType =
        resolver.message(method.outputType, symbols.package, method, "output")?.name ?? method.outputType;
    }
    for (const name of resolver.unresolved) this.unresolved.set(name.declaration, name);
    return symbols;
  }

  #addExtension(
    file: SchemaFile,
    scope: Definition,
    field: FieldDescriptorProto,
    extendee: DefinitionOf<"message">,
  ): void {
    const { number } = field;
    const name = `${scope.name}.${field.name}`.slice(1);
    const target = extendee.name.slice(1);
    field.extendee = extendee.name;
    if (number < 1 || !isExtensionNumber(extendee.proto, number)) {
      throw errorIn(
        file,
        field,
        "number",
        `${target} does not leave the number ${number} to extensions such as ${name}.`,
      );
    }
    const key = `${target} ${number}`;
    const other = this.#extensions.get(key);
    if (other?.file === file) {
      throw errorIn(
        file,
        field,
        "number",
        `${name} and ${other.name} both extend ${target} with the number ${number}.`,
      );
    }
    if (other && !isOption(field)) this.hasRivals = true;
    this.#extensions.set(key, { file, name });
  }
}

function checkSyntax(file: SchemaFile): void {
  const { syntax, edition } = file.proto;
  const known =
    syntax === "editions"
      ? (edition >= minimumEdition && edition <= maximumEdition) || edition === Edition.EDITION_UNSTABLE
      : ["", "proto2", "proto3"].includes(syntax);
  if (!known)
    throw errorAt(
      file,
      0,
      `Unknown syntax or edition: ${quote(syntax === "editions" ? (Edition[edition] ?? String(edition)) : syntax)}.`,
    );
}
