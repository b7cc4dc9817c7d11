import {
  create,
  createFileRegistry,
  type DescFile,
  type FileRegistry,
  maximumEdition,
  minimumEdition,
} from "@bufbuild/protobuf";
import { Edition, type FieldDescriptorProto, FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";
import { WirecolError } from "../errors.ts";
import { checkCopy } from "./copies.ts";
import { checkFeatures } from "./features.ts";
import { type OrderedFiles, orderByImports, visibleFiles } from "./imports.ts";
import { checkMapEntry, checkSetMember, linkField } from "./link-fields.ts";
import { checkEnumNumbers, checkMessageNumbers, isExtensionNumber } from "./numbers.ts";
import { setCustomOptions, setStandardOptions } from "./options.ts";
import { Resolver } from "./resolver.ts";
import { errorAt, errorIn, quote, type SchemaFile } from "./schema-file.ts";
import { createRoot, type Definition, type DefinitionOf, declareFile, type FileSymbols } from "./symbols.ts";
import { WELL_KNOWN_FILES } from "./well-known.ts";

/** Resolves and checks files, completing their descriptor protos in place, and builds their types. */
export function link(files: readonly SchemaFile[]): FileRegistry {
  const ordered = orderByImports(files);
  const linker = new Linker(ordered);
  const linked = Array.from(ordered.values(), (file) => linker.add(file));
  for (const file of files) {
    const first = ordered.get(file.proto.name) as SchemaFile;
    if (file.proto !== first.proto && !WELL_KNOWN_FILES.has(file.proto.name)) checkCopy(file, first);
  }
  const registry = buildRegistry(ordered);
  for (const symbols of linked) {
    const { file } = symbols;
    if (!file.source) continue;
    checkFeatures(file, registry.getFile(file.proto.name) as DescFile);
    setCustomOptions(symbols, registry, () =>
      linker.resolver(file, [...file.proto.dependency, ...file.proto.optionDependency]),
    );
  }
  return registry;
}

function buildRegistry(files: OrderedFiles): FileRegistry {
  try {
    return createFileRegistry(
      create(FileDescriptorSetSchema, { file: Array.from(files.values(), ({ proto }) => proto) }),
    );
  } catch (cause) {
    // protobuf-es reads some custom options itself, and those can be damaged.
    throw new WirecolError("schema", `The schema is invalid: ${(cause as Error).message}.`, {}, { cause });
  }
}

class Linker {
  readonly #files: OrderedFiles;
  readonly #root: Definition = createRoot();
  readonly #extensions = new Map<string, { file: SchemaFile; name: string }>();

  constructor(files: OrderedFiles) {
    this.#files = files;
  }

  resolver(file: SchemaFile, imports: readonly string[]): Resolver {
    return new Resolver(file, this.#root, file.source && visibleFiles(file, imports, this.#files));
  }

  /** Links a file whose imports have been added. */
  add(file: SchemaFile): FileSymbols {
    const symbols = declareFile(this.#root, file);
    if (WELL_KNOWN_FILES.get(file.proto.name)?.proto === file.proto) return symbols;
    checkSyntax(file);
    setStandardOptions(file);
    for (const type of symbols.enums) checkEnumNumbers(file, type);
    const resolver = this.resolver(file, file.proto.dependency);
    for (const message of symbols.messages) {
      checkMessageNumbers(file, message);
      for (const field of message.proto.field) {
        linkField(file, resolver, message, field);
        checkSetMember(file, message, field, message);
      }
      if (message.proto.options?.mapEntry) checkMapEntry(file, message);
    }
    for (const { field, scope } of symbols.extensions) {
      const extendee = resolver.message(field.extendee, scope, field, "extendee");
      this.#addExtension(file, scope, field, extendee);
      linkField(file, resolver, scope, field);
      checkSetMember(file, scope, field, extendee);
    }
    for (const method of file.proto.service.flatMap((service) => service.method)) {
      method.inputType = resolver.message(method.inputType, symbols.package, method, "type").name;
      method.outputType = resolver.message(method.outputType, symbols.package, method, "output").name;
    }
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
    // Custom options of unrelated files often share a number. That is harmless, since records never hold them.
    if (other && (other.file === file || !target.startsWith("google.protobuf."))) {
      throw errorIn(
        file,
        field,
        "number",
        `${name} and ${other.name} both extend ${target} with the number ${number}.`,
      );
    }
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
