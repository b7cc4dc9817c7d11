import type { WirecolError } from "../errors.ts";
import { cached } from "./model.ts";
import { scopeOf } from "./names.ts";
import { errorAt, type SchemaFile } from "./schema-file.ts";
import { WELL_KNOWN_FILES } from "./well-known.ts";

/** A schema's files by name, each after the files that it imports. */
export type OrderedFiles = ReadonlyMap<string, SchemaFile>;

/**
 * Sorts files by their imports and adds the well-known ones that they need. If two have the same name, the first wins.
 * `onCycle` is given the file that closes a cycle.
 */
export function orderByImports(
  files: readonly SchemaFile[],
  onCycle: (file: SchemaFile, error: WirecolError) => void,
): Map<string, SchemaFile> {
  const given = new Map(files.toReversed().map((file) => [file.proto.name, file]));
  const ordered = new Map<string, SchemaFile>();
  // A stack of our own, since a chain of imports can be longer than the call stack.
  const stack: { file: SchemaFile; imports: string[] }[] = [];
  const entered = new Set<string>();
  const enter = (file: SchemaFile): void => {
    entered.add(file.proto.name);
    stack.push({ file, imports: importsOf(file).reverse() });
  };
  for (const root of files) {
    if (!entered.has(root.proto.name)) enter(given.get(root.proto.name) ?? root);
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      const name = top.imports.pop();
      if (name === undefined) {
        ordered.set(top.file.proto.name, top.file);
        stack.pop();
      } else if (!entered.has(name)) {
        const file = given.get(name) ?? WELL_KNOWN_FILES.get(name);
        if (file) enter(file);
      } else if (!ordered.has(name)) {
        const names = stack.map(({ file }) => file.proto.name);
        const cycle = [...names.slice(names.indexOf(name)), name].join(" -> ");
        onCycle(top.file, errorAt(top.file, top.file.source?.imports.get(name), `The imports form a cycle: ${cycle}.`));
      }
    }
  }
  return ordered;
}

/** A descriptor's options are already resolved, so its `import option` files are not needed. */
export function importsOf({ proto, source }: SchemaFile): string[] {
  return [...proto.dependency, ...(source ? proto.optionDependency : [])];
}

export interface Import {
  readonly importer: SchemaFile;
  readonly name: string;
}

/** The files whose types a file can name. */
export interface View {
  readonly files: ReadonlySet<SchemaFile>;
  /** Those that are not among the schema's files. */
  readonly missing: readonly Import[];
  /** Whether any file of the schema, visible or not, has this name at its top level. It starts with a dot. */
  readonly isDeclared: (name: string) => boolean;
}

/** A file sees itself, these imports and what those import publicly. */
export function viewFrom(file: SchemaFile, imports: readonly string[], files: OrderedFiles): View {
  const visible = new Set<SchemaFile>();
  const missing: Import[] = [];
  const add = (importer: SchemaFile, name: string | undefined): void => {
    // A damaged descriptor may list a public import that it does not have.
    if (name === undefined) return;
    const imported = files.get(name);
    if (imported) visible.add(imported);
    else missing.push({ importer, name });
  };
  for (const name of imports) add(file, name);
  for (const other of visible)
    for (const index of other.proto.publicDependency) add(other, other.proto.dependency[index]);
  return { files: visible.add(file), missing, isDeclared: (name) => cached(topLevelNames, files, listNames).has(name) };
}

const topLevelNames = new WeakMap<OrderedFiles, Set<string>>();

function listNames(files: OrderedFiles): Set<string> {
  const namesIn = ({ proto }: SchemaFile): string[] =>
    [...proto.messageType, ...proto.enumType, ...proto.extension].map(({ name }) => `${scopeOf(proto)}.${name}`);
  return new Set([...files.values()].flatMap(namesIn));
}
