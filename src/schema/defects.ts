/** Which types of a schema can be used in spite of missing imports, clashes and files with errors. */
import type { DescriptorProto, FieldDescriptorProto, ServiceDescriptorProto } from "@bufbuild/protobuf/wkt";
import type { WirecolError } from "../errors.ts";
import type { Unresolved } from "./resolver.ts";
import { quote, type SchemaFile, type Site } from "./schema-file.ts";
import type { DefinitionOf, FileSymbols } from "./symbols.ts";

/** A name, or an extension's number, that several files declare. */
export interface Clash {
  readonly subject: string;
  readonly sites: Site[];
}

export type Defect = Unresolved | Clash;

/** Custom options of unrelated files often share a number. That is harmless, since records never hold them. */
export function isOption({ extendee }: FieldDescriptorProto): boolean {
  return extendee.startsWith(".google.protobuf.");
}

/** Full names start with a dot here, as in a linked descriptor, unless a member says otherwise. */
export class Defects {
  /** The imports that are not among the files, or that are left out. */
  readonly missing: readonly string[];
  readonly leftOut: ReadonlyMap<SchemaFile, WirecolError>;
  readonly clashes: Clash[] = [];
  /** With no dot: the messages that cannot be chosen. That includes those which a file that is left out declares. */
  readonly refusedMessages = new Set<string>();
  /** With no dot: the extensions of usable messages that lack their own type, and so are unknown fields. */
  readonly unknownExtensions: string[] = [];
  readonly #unresolved: ReadonlyMap<object, Unresolved>;
  readonly #clashesByName = new Map<string, Clash>();
  /** What is wrong with each type itself. */
  readonly #own = new Map<string, Defect[]>();
  /** The types of each message's fields. */
  readonly #needs = new Map<string, string[]>();
  readonly #unusable: Set<string>;
  readonly #leftOutByName = new Map<string, WirecolError>();
  readonly #messages: readonly DefinitionOf<"message">[];

  constructor(
    files: readonly FileSymbols[],
    unresolved: ReadonlyMap<object, Unresolved>,
    missing: readonly string[],
    leftOut: ReadonlyMap<SchemaFile, WirecolError>,
  ) {
    this.#unresolved = unresolved;
    this.missing = missing;
    this.leftOut = leftOut;
    this.#findClashes(files);
    const messages = files.flatMap((symbols) => symbols.messages);
    this.#messages = messages;
    const neededBy = new Map<string, string[]>();
    for (const { name, proto } of messages) {
      for (const field of proto.field) {
        const defect = unresolved.get(field);
        if (defect) append(this.#own, name, defect);
        else if (field.typeName) {
          append(this.#needs, name, field.typeName);
          append(neededBy, field.typeName, name);
        }
      }
    }
    this.#unusable = reachable(this.#own.keys(), neededBy);
    for (const { name, proto } of messages) {
      if (this.#unusable.has(name) && !proto.options?.mapEntry) this.refusedMessages.add(name.slice(1));
    }
    for (const [{ proto }, error] of leftOut)
      this.#refuse(proto.package && `${proto.package}.`, proto.messageType, error);
    for (const { field, scope } of files.flatMap((symbols) => symbols.extensions)) {
      const name = `${scope.name}.${field.name}`;
      const isOfUse = !isOption(field) && unresolved.get(field)?.part !== "extendee" && this.isUsable(field.extendee);
      if (isOfUse && !this.keepsExtension(name, field)) this.unknownExtensions.push(name.slice(1));
    }
  }

  isUsable(type: string): boolean {
    return !this.#unusable.has(type);
  }

  /** Whether several files declare this name, or a message around it. */
  isContested(name: string): boolean {
    return this.#clashesByName.has(name);
  }

  keepsExtension(name: string, field: FieldDescriptorProto): boolean {
    return this.#keeps(name, field, field.extendee, field.typeName);
  }

  keepsService(name: string, { method }: ServiceDescriptorProto): boolean {
    return !this.isContested(name) && method.every((each) => this.#keeps(name, each, each.inputType, each.outputType));
  }

  /** All that is wrong with a message and with the types that it needs, the nearest first. */
  of(message: string): Defect[] {
    return [...new Set([...reachable([message], this.#needs)].flatMap((type) => this.#own.get(type) ?? []))];
  }

  /** The error of a file that declares this message and is left out. */
  errorAround(message: string): WirecolError | undefined {
    return this.#leftOutByName.get(message);
  }

  /** Where a file that is not left out declares this message. */
  siteOf(message: string): Site | undefined {
    const found = this.#messages.find(({ name }) => name === message);
    return found?.file && { file: found.file, declaration: found.proto, part: "name" };
  }

  #keeps(name: string, declaration: object, ...types: string[]): boolean {
    return !this.isContested(name) && !this.#unresolved.has(declaration) && types.every((type) => this.isUsable(type));
  }

  #refuse(prefix: string, messages: readonly DescriptorProto[], error: WirecolError): void {
    for (const { name, nestedType, options } of messages) {
      if (options?.mapEntry) continue;
      this.refusedMessages.add(prefix + name);
      this.#leftOutByName.set(`.${prefix}${name}`, error);
      this.#refuse(`${prefix}${name}.`, nestedType, error);
    }
  }

  /** Values of enums are no part of this: whichever other name one has, it is read the same. */
  #findClashes(files: readonly FileSymbols[]): void {
    const names = new Map<string, Site[]>();
    const numbers = new Map<string, Site[]>();
    for (const { file, package: scope, extensions } of files) {
      const { messageType, enumType, extension, service } = file.proto;
      for (const declaration of [...messageType, ...enumType, ...extension, ...service]) {
        append(names, `${scope.name}.${declaration.name}`, { file, declaration, part: "name" });
      }
      for (const { field } of extensions) {
        if (isOption(field) || this.#unresolved.get(field)?.part === "extendee") continue;
        append(numbers, `${field.extendee} ${field.number}`, { file, declaration: field, part: "number" });
      }
    }
    const clashOf = (subject: string, sites: Site[]): Clash => this.clashes[this.clashes.push({ subject, sites }) - 1];
    for (const [name, sites] of names) {
      if (sites.length > 1) this.#clashesByName.set(name, clashOf(quote(name.slice(1)), sites));
    }
    for (const [key, sites] of numbers) {
      const [extendee, number] = key.split(" ");
      if (sites.length === 1 || this.isContested(extendee)) continue;
      append(this.#own, extendee, clashOf(`The extension ${number} of ${extendee.slice(1)}`, sites));
    }
    if (this.#clashesByName.size > 0) for (const symbols of files) this.#spreadClashes(symbols);
  }

  /** A clash takes in all that is nested in it, and the message that a clashing extension extends. */
  #spreadClashes({ messages, enums, extensions }: FileSymbols): void {
    const inherit = (name: string, scope: string): Clash | undefined => {
      const clash = this.#clashesByName.get(name) ?? this.#clashesByName.get(scope);
      if (clash) this.#clashesByName.set(name, clash);
      return clash;
    };
    for (const { name, parent } of [...messages, ...enums]) {
      const clash = inherit(name, parent?.name ?? "");
      if (clash) append(this.#own, name, clash);
    }
    for (const { field, scope } of extensions) {
      const clash = inherit(`${scope.name}.${field.name}`, scope.name);
      if (clash && !isOption(field) && this.#unresolved.get(field)?.part !== "extendee")
        append(this.#own, field.extendee, clash);
    }
  }
}

function append<Value>(lists: Map<string, Value[]>, key: string, value: Value): void {
  if (!lists.get(key)?.push(value)) lists.set(key, [value]);
}

/** These names and all that the edges lead to from them, breadth first. */
function reachable(starts: Iterable<string>, edges: ReadonlyMap<string, readonly string[]>): Set<string> {
  const reached = new Set(starts);
  for (const name of reached) for (const next of edges.get(name) ?? []) reached.add(next);
  return reached;
}
