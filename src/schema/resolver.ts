import {
  FeatureSet_VisibilityFeature_DefaultSymbolVisibility as DefaultVisibility,
  Edition,
  SymbolVisibility,
} from "@bufbuild/protobuf/wkt";
import { MAX_NAME_LENGTH } from "../limits.ts";
import { didYouMean } from "../suggest.ts";
import type { Import, View } from "./imports.ts";
import { errorIn, type Offsets, quote, type SchemaFile, type Site } from "./schema-file.ts";
import { mayBeShadowed } from "./shadowing.ts";
import { type Definition, type DefinitionOf, lookUp, namesIn } from "./symbols.ts";

type TypeDefinition = DefinitionOf<"message" | "enum">;

/** A type's name, as written, that may refer to something in a missing import. */
export interface Unresolved extends Site {
  readonly name: string;
  /** The imports that could declare it. */
  readonly missing: readonly Import[];
  /** The full name that it has if none of them does. */
  readonly fallback: string | undefined;
}

/** Finds what the names in one file refer to, among the files that it can see. */
export class Resolver {
  /** The names for which `type` and `message` have had no answer. */
  readonly unresolved: Unresolved[] = [];
  readonly missing: readonly Import[];
  readonly #file: SchemaFile;
  readonly #root: Definition;
  readonly #view: View | undefined;
  readonly #isVisible: (found: Definition) => boolean = () => true;

  /** Without a `view`, all files are visible: descriptor sets from tools other than protoc often omit imports. */
  constructor(file: SchemaFile, root: Definition, view?: View) {
    this.#file = file;
    this.#root = root;
    this.#view = view;
    this.missing = view?.missing ?? [];
    if (!view) return;
    const visible = view.files;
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

  /** The message or enum that a part of a declaration names; undefined if that depends on a missing import. */
  type(name: string, scope: Definition, declaration: object, part: keyof Offsets): TypeDefinition | undefined {
    const found = lookUp(name, scope, this.#isVisible, "type");
    const { missing } = this;
    if (missing.length > 0 && (!found || mayBeShadowed(name, scope, found, this.#view))) {
      this.unresolved.push({ file: this.#file, declaration, part, name, missing, fallback: found?.name });
      return undefined;
    }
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

  message(
    name: string,
    scope: Definition,
    declaration: object,
    part: keyof Offsets,
  ): DefinitionOf<"message"> | undefined {
    const found = this.type(name, scope, declaration, part);
    if (!found || (found.kind === "message" && !found.proto.options?.mapEntry)) return found;
    throw errorIn(this.#file, declaration, part, `${quote(name)} is not a message.`);
  }

  /** The full name of an extension. */
  extension(name: string, scope: Definition): string | undefined {
    const found = lookUp(name, scope, this.#isVisible, "extension");
    const isCertain = found?.kind === "extension" && !mayBeShadowed(name, scope, found, this.#view);
    return isCertain ? found.name.slice(1) : undefined;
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
