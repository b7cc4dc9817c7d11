import type { DescriptorProto, EnumDescriptorProto, FieldDescriptorProto } from "@bufbuild/protobuf/wkt";
import { MAX_NAME_LENGTH, MAX_SCHEMA_DEPTH } from "../limits.ts";
import { errorIn, quote, type SchemaFile } from "./schema-file.ts";

interface Named<Kind, Proto> {
  readonly kind: Kind;
  readonly proto: Proto;
  /** The full name with a leading dot; empty for the root. */
  readonly name: string;
  readonly parent: Definition | undefined;
  readonly members: Map<string, Definition | Member>;
  readonly file: SchemaFile | undefined;
  /** What an earlier file declared under the same full name. */
  readonly rival: Definition | Member | undefined;
}

/** Something that a name can refer to. */
export type Definition =
  | Named<"package", object>
  | Named<"service", object>
  | Named<"extension", object>
  | Named<"message", DescriptorProto>
  | Named<"enum", EnumDescriptorProto>;
export type DefinitionOf<Kind> = Extract<Definition, { kind: Kind }>;

/** A field, oneof, enum value or method: it takes up a name, and nothing refers to it. */
interface Member {
  readonly kind: "member";
  readonly file: SchemaFile;
  readonly rival: Definition | Member | undefined;
}

/** The definitions that one file adds, outer ones first. */
export interface FileSymbols {
  readonly file: SchemaFile;
  readonly package: Definition;
  readonly messages: DefinitionOf<"message">[];
  readonly enums: DefinitionOf<"enum">[];
  readonly extensions: { readonly field: FieldDescriptorProto; readonly scope: Definition }[];
  /** Whether an earlier file has one of its names. */
  hasRivals: boolean;
}

const IDENTIFIER = /^[A-Za-z_]\w*$/;

/** The scope that holds every package. */
export function createRoot(): Definition {
  return {
    kind: "package",
    name: "",
    parent: undefined,
    members: new Map(),
    file: undefined,
    rival: undefined,
    proto: {},
  };
}

/** Enters a file's names under the root. Throws when one is invalid, or is taken by this file or by a package. */
export function declareFile(root: Definition, file: SchemaFile): FileSymbols {
  const member: Member = { kind: "member", file, rival: undefined };

  function enter(scope: Definition, name: string, proto: object, entry: Definition | Member, hint = ""): void {
    if (!file.source && !IDENTIFIER.test(name))
      throw errorIn(file, proto, "name", `${quote(name)} is not a valid name.`);
    const rival = scope.members.get(name);
    const other = rival?.file;
    if (other && (other === file || rival.kind === "package" || entry.kind === "package")) {
      const where = other === file ? "" : ` in ${other.source ? other.path : other.proto.name}`;
      throw errorIn(
        file,
        proto,
        "name",
        `${quote(`${scope.name}.${name}`.slice(1))} is already defined${where}.${hint}`,
      );
    }
    if (rival) symbols.hasRivals = true;
    scope.members.set(name, rival && entry === member ? { ...member, rival } : entry);
  }

  function define<Kind extends Definition["kind"]>(
    kind: Kind,
    parent: Definition,
    name: string,
    proto: object,
  ): DefinitionOf<Kind> {
    if (parent.name.length + name.length > MAX_NAME_LENGTH) {
      throw errorIn(
        file,
        proto,
        "name",
        `A full name is longer than the limit of ${MAX_NAME_LENGTH} characters.`,
        "limit",
      );
    }
    const rival = parent.members.get(name);
    const definition = { kind, name: `${parent.name}.${name}`, parent, members: new Map(), file, rival, proto };
    enter(parent, name, proto, definition as Definition);
    return definition as DefinitionOf<Kind>;
  }

  function declareContents(
    scope: Definition,
    messages: DescriptorProto[],
    { enumType, extension }: Pick<DescriptorProto, "enumType" | "extension">,
    depth: number,
  ): void {
    for (const proto of messages) {
      if (depth > MAX_SCHEMA_DEPTH && !proto.options?.mapEntry) {
        throw errorIn(
          file,
          proto,
          "name",
          `Messages nest deeper than the limit of ${MAX_SCHEMA_DEPTH} levels.`,
          "limit",
        );
      }
      const message = define("message", scope, proto.name, proto);
      symbols.messages.push(message);
      for (const field of proto.field) enter(message, field.name, field, member);
      for (const oneof of proto.oneofDecl) enter(message, oneof.name, oneof, member);
      declareContents(message, proto.nestedType, proto, depth + 1);
    }
    for (const proto of enumType) {
      symbols.enums.push(define("enum", scope, proto.name, proto));
      for (const value of proto.value)
        enter(scope, value.name, value, member, " An enum's values share the scope around it.");
    }
    for (const field of extension) {
      define("extension", scope, field.name, field);
      symbols.extensions.push({ field, scope });
    }
  }

  let scope = root;
  for (const part of file.proto.package ? file.proto.package.split(".") : []) {
    const known = scope.members.get(part);
    scope = known?.kind === "package" ? known : define("package", scope, part, file.proto);
  }
  const symbols: FileSymbols = { file, package: scope, messages: [], enums: [], extensions: [], hasRivals: false };
  declareContents(scope, file.proto.messageType, file.proto, 1);
  for (const proto of file.proto.service) {
    const service = define("service", scope, proto.name, proto);
    for (const method of proto.method) enter(service, method.name, method, member);
  }
  return symbols;
}

/**
 * Finds a name as protoc does. Its first part is sought from the innermost scope outwards, and the rest must then be
 * inside what was found: there is no second try further out.
 */
export function lookUp(
  name: string,
  from: Definition,
  isVisible: (found: Definition) => boolean,
  wanted: "type" | "extension",
): Definition | undefined {
  const parts = name.split(".");
  let scope: Definition | undefined = from;
  if (parts[0] === "") {
    parts.shift();
    while (scope.parent) scope = scope.parent;
  }
  for (; scope; scope = scope.parent) {
    let found = memberOf(scope, parts[0], isVisible);
    if (!found) continue;
    if (parts.length === 1) {
      if (wanted === "type" ? found.kind === "message" || found.kind === "enum" : found.kind === wanted) return found;
    } else if (found.kind !== "extension") {
      for (let i = 1; i < parts.length && found; i++) found = memberOf(found, parts[i], isVisible);
      return found;
    }
  }
  return undefined;
}

function memberOf(scope: Definition, name: string, isVisible: (found: Definition) => boolean): Definition | undefined {
  for (let entry = scope.members.get(name); entry; entry = entry.rival) {
    if (entry.kind !== "member" && isVisible(entry)) return entry;
  }
  return undefined;
}

/** The full names of the definitions of these kinds in a scope and below it. */
export function* namesIn(scope: Definition, kinds: readonly Definition["kind"][]): Generator<string> {
  for (const entry of scope.members.values()) {
    if (entry.kind === "member") continue;
    if (kinds.includes(entry.kind)) yield entry.name.slice(1);
    yield* namesIn(entry, kinds);
  }
}
