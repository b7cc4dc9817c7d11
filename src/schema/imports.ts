import { didYouMean } from "../suggest.ts";
import { errorAt, quote, type SchemaFile } from "./schema-file.ts";
import { WELL_KNOWN_FILES } from "./well-known.ts";

/** A schema's files by name, each after the files that it imports. */
export type OrderedFiles = ReadonlyMap<string, SchemaFile>;

/** Sorts files by their imports and adds the well-known ones that they need. If two have the same name, the first wins. */
export function orderByImports(files: readonly SchemaFile[]): OrderedFiles {
  const given = new Map(files.toReversed().map((file) => [file.proto.name, file]));
  const ordered = new Map<string, SchemaFile>();
  // A stack of our own, since a chain of imports can be longer than the call stack.
  const stack: { file: SchemaFile; imports: string[] }[] = [];
  const entered = new Set<string>();
  const enter = (file: SchemaFile): void => {
    const { name, dependency, optionDependency } = file.proto;
    entered.add(name);
    // A descriptor's options are already resolved, so its `import option` files are not needed.
    stack.push({ file, imports: [...dependency, ...(file.source ? optionDependency : [])].reverse() });
  };
  for (const root of files) {
    if (!entered.has(root.proto.name)) enter(given.get(root.proto.name) ?? root);
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      const name = top.imports.pop();
      if (name === undefined) {
        ordered.set(top.file.proto.name, top.file);
        stack.pop();
      } else if (!entered.has(name)) {
        enter(given.get(name) ?? WELL_KNOWN_FILES.get(name) ?? failOnMissing(top.file, name, given.keys()));
      } else if (!ordered.has(name)) {
        const names = stack.map(({ file }) => file.proto.name);
        const cycle = [...names.slice(names.indexOf(name)), name].join(" -> ");
        throw errorAt(top.file, top.file.source?.imports.get(name), `The imports form a cycle: ${cycle}.`);
      }
    }
  }
  return ordered;
}

function failOnMissing(file: SchemaFile, name: string, known: Iterable<string>): never {
  const others = [...known].filter((other) => other !== file.proto.name);
  const hint = file.source
    ? didYouMean(name.slice(0, 200), others)
    : " Make the descriptor set with protoc --include_imports.";
  throw errorAt(
    file,
    file.source?.imports.get(name),
    `The import ${quote(name)} is not among the schema's files.${hint}`,
  );
}

/** The files whose types a file can name: itself, these imports and what those import publicly. */
export function visibleFiles(file: SchemaFile, imports: readonly string[], files: OrderedFiles): Set<SchemaFile> {
  const visible = new Set<SchemaFile>();
  const add = (name: string): void => {
    const imported = files.get(name);
    if (imported) visible.add(imported);
  };
  imports.forEach(add);
  for (const { proto } of visible) for (const index of proto.publicDependency) add(proto.dependency[index]);
  return visible.add(file);
}
