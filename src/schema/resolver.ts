import {
  FeatureSet_VisibilityFeature_DefaultSymbolVisibility as DefaultVisibility,
  Edition,
  SymbolVisibility,
} from "@bufbuild/protobuf/wkt";
import { MAX_NAME_LENGTH } from "../limits.ts";
import { didYouMean } from "../suggest.ts";
import { errorIn, type Offsets, quote, type SchemaFile } from "./schema-file.ts";
import { type Definition, type DefinitionOf, lookUp, namesIn } from "./symbols.ts";

type TypeDefinition = DefinitionOf<"message" | "enum">;

/** Finds what the names in one file refer to, among the files that it can see. */
export class Resolver {
  readonly #file: SchemaFile;
  readonly #root: Definition;
  readonly #isVisible: (found: Definition) => boolean = () => true;

  /** Without `visible`, all files are visible: descriptor sets from tools other than protoc often omit imports. */
  constructor(file: SchemaFile, root: Definition, visible?: ReadonlySet<SchemaFile>) {
    this.#file = file;
    this.#root = root;
    if (!visible) return;
    const packages = new Set<Definition>();
    for (const name of new Set(Array.from(visible, ({ proto }) => proto.package))) {
      let scope = root;
      for (const part of name ? name.split(".") : []) {
        scope = scope.members.get(part) as Definition;
        packages.add(scope);
      }
    }
    this.#isVisible = (found: Definition): boolean =>
      found.kind === "package" ? packages.has(found) : visible.has(found.file as SchemaFile);
  }

  /** The message or enum that a part of a declaration names. */
  type(name: string, scope: Definition, declaration: object, part: keyof Offsets): TypeDefinition {
    const found = lookUp(name, scope, this.#isVisible, "type");
    if (found?.kind !== "message" && found?.kind !== "enum") {
      throw errorIn(
        this.#file,
        declaration,
        part,
        found ? `${quote(name)} is not a type.` : this.explainMissing(name, scope, "type"),
      );
    }
    if (found.file !== this.#file && this.#file.source && isLocal(found)) {
      throw errorIn(
        this.#file,
        declaration,
        part,
        `${quote(name)} is local to ${found.file?.proto.name}. Declare it there with "export".`,
      );
    }
    return found;
  }

  message(name: string, scope: Definition, declaration: object, part: keyof Offsets): DefinitionOf<"message"> {
    const found = this.type(name, scope, declaration, part);
    if (found.kind === "message" && !found.proto.options?.mapEntry) return found;
    throw errorIn(this.#file, declaration, part, `${quote(name)} is not a message.`);
  }

  /** The full name of an extension. */
  extension(name: string, scope: Definition): string | undefined {
    const found = lookUp(name, scope, this.#isVisible, "extension");
    return found?.kind === "extension" ? found.name.slice(1) : undefined;
  }

  explainMissing(name: string, scope: Definition, wanted: "type" | "extension"): string {
    const hidden = lookUp(name, scope, () => true, wanted);
    if (hidden?.file && !this.#isVisible(hidden)) {
      return `${quote(name)} is defined in ${hidden.file.proto.name}, which this file does not import.`;
    }
    if (!hidden && lookUp(name, this.#root, this.#isVisible, wanted)) {
      return `${quote(name)} is sought inside a nearer ${quote(name.split(".")[0])}. Write ${quote(`.${name}`)} to start from the top.`;
    }
    const names = namesIn(this.#root, wanted === "type" ? ["message", "enum"] : [wanted]);
    return `Unknown ${wanted} ${quote(name)}.${didYouMean(name.slice(0, MAX_NAME_LENGTH), names)}`;
  }
}

function isLocal({ proto, parent, file }: TypeDefinition): boolean {
  if (proto.visibility) return proto.visibility === SymbolVisibility.VISIBILITY_LOCAL;
  // A compiled file no longer says what its default was.
  if (!file?.source || file.proto.edition < Edition.EDITION_2024) return false;
  const byEdition =
    file.proto.edition === Edition.EDITION_2024 ? DefaultVisibility.EXPORT_TOP_LEVEL : DefaultVisibility.STRICT;
  const rule = file.proto.options?.features?.defaultSymbolVisibility || byEdition;
  return rule === DefaultVisibility.EXPORT_TOP_LEVEL
    ? parent?.kind !== "package"
    : rule !== DefaultVisibility.EXPORT_ALL;
}
