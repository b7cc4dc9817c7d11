import { readFileSync, realpathSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { WirecolError } from "../errors.ts";
import { Budget } from "../schema/budget.ts";
import { looksLikeDescriptorSet, readDescriptorSet } from "../schema/descriptor-set.ts";
import { parseProto } from "../schema/parser/file.ts";
import { Schema } from "../schema/schema.ts";
import { errorAt, quote, type SchemaFile } from "../schema/schema-file.ts";
import { WELL_KNOWN_FILES } from "../schema/well-known.ts";
import { bestByEnding, findIn, foldersToSearch, nameUnder, packageRoot } from "./proto-paths.ts";
import { folderOrder, sortedBy, type WalkRule, walkFolders } from "./walk-folder.ts";

export interface LoadSchemaOptions {
  /** Folders to search first for imports, like protoc's `-I`. */
  readonly importPaths?: string | readonly string[];
  /** Told of each file that is read, imports included. */
  readonly onRead?: (path: string) => void;
}

/** Loads .proto files, folders of them and descriptor sets, in any mix, with the files that they import. */
export function loadSchema(paths: string | readonly string[], options: LoadSchemaOptions = {}): Schema {
  const given = [paths].flat();
  const importPaths = [options.importPaths ?? []].flat();
  if (given.length === 0 || [...given, ...importPaths].some((path) => typeof path !== "string")) {
    throw new WirecolError(
      "argument",
      "loadSchema takes the path of a .proto file, a folder or a descriptor set, or a list of them.",
    );
  }
  const loader = new Loader(importPaths, options.onRead);
  for (const path of given) loader.add(path);
  return new Schema(loader.finish());
}

/** A .proto file on disk. */
interface ProtoFile {
  readonly file: SchemaFile;
  readonly path: string;
  /** The folder that an import found it under. Its own imports are likely to start there too. */
  readonly root?: string;
  /** The name by which it was first imported. */
  name?: string;
}

class Loader {
  readonly #budget = new Budget();
  /** The import paths, then the folders that were given as the schema. */
  readonly #roots: string[];
  readonly #compiled: SchemaFile[] = [];
  readonly #protos: ProtoFile[] = [];
  readonly #byRealPath = new Map<string, ProtoFile>();
  readonly #byText = new Map<string, ProtoFile>();
  readonly #onRead: LoadSchemaOptions["onRead"];

  constructor(importPaths: readonly string[], onRead: LoadSchemaOptions["onRead"]) {
    this.#onRead = onRead;
    this.#roots = [...importPaths];
  }

  add(path: string): void {
    // Like protoc, take a name that is relative to an import path.
    const found = findIn([""], path, true) ?? findIn(this.#roots, path, true);
    const actual = found?.path ?? path;
    if (!attempt(actual, () => statSync(actual)).isDirectory()) {
      const bytes = this.#read(actual);
      if (isText(actual, bytes)) this.#addProto(actual, undefined, bytes);
      else for (const file of readDescriptorSet(bytes, this.#budget, actual)) this.#compiled.push(file);
      return;
    }
    const files = protoFilesIn(actual);
    if (files.length === 0) throw new WirecolError("schema", "This folder holds no .proto file.", { file: actual });
    this.#roots.push(actual);
    for (const file of files) this.#addProto(file);
  }

  /** Loads what is imported, then gives each file one name and makes every import use it. */
  finish(): SchemaFile[] {
    const given = groupBy(this.#protos, ({ path }) => basename(path));
    const compiledNames = new Set(this.#compiled.map(({ proto }) => proto.name));
    const targets = new Map<ProtoFile, Map<string, ProtoFile | undefined>>();
    // The list grows as imports are found.
    for (const proto of this.#protos) {
      const names = [...(proto.file.source?.imports.keys() ?? [])];
      targets.set(
        proto,
        new Map(
          names.map((name) => [
            name,
            compiledNames.has(name) ? undefined : this.#import(proto, name, given(basename(name))),
          ]),
        ),
      );
    }
    for (const name of this.#compiled.flatMap(({ proto }) => proto.dependency)) {
      const proto = compiledNames.has(name) ? undefined : bestByEnding(given(basename(name)), name, false);
      if (proto) proto.name = name;
    }
    this.#nameFiles(compiledNames);
    for (const [{ file }, imported] of targets) renameImports(file, imported);
    return [...this.#compiled, ...this.#protos.map(({ file }) => file)];
  }

  /** The file that an import means; undefined for a well-known one. `namesakes` are the given files of its bare name. */
  #import(importer: ProtoFile, name: string, namesakes: ProtoFile[]): ProtoFile | undefined {
    const { file, path, root } = importer;
    const folders = foldersToSearch(path, file.proto.package, root ? [...this.#roots, root] : this.#roots);
    const others = namesakes.filter((proto) => proto !== importer);
    const load = (found: { path: string; folder: string } | undefined): ProtoFile | undefined =>
      found && this.#addProto(found.path, found.folder);
    let target = load(findIn(folders, name, false, path)) ?? bestByEnding(others, name, false);
    if (!target && WELL_KNOWN_FILES.has(name)) return undefined;
    // Files that were saved side by side still import each other by their old folders.
    target ??= bestByEnding(others, name, true) ?? load(findIn([join(path, "..")], basename(name), false, path));
    // A file that can only mean itself gets the error for a cycle.
    target ??= load(findIn(folders, name, false));
    if (!target) {
      const searched = folders.map((folder) => resolve(folder)).join(", ");
      throw errorAt(
        file,
        file.source?.imports.get(name),
        `Cannot find the import ${quote(name)}. Searched ${searched}. Add its root folder with -I (importPaths).`,
      );
    }
    target.name ??= name;
    return target;
  }

  #nameFiles(compiledNames: Set<string>): void {
    const compiled = groupBy(this.#compiled, ({ proto }) => basename(proto.name));
    const taken = new Set<string>();
    const importedFirst = this.#protos.toSorted((a, b) => Number(!a.name) - Number(!b.name));
    for (const { file, path, name } of importedFirst) {
      const asCompiled = compiled(basename(path)).find(
        ({ proto }) => proto.package === file.proto.package && bestByEnding([{ path }], proto.name, false),
      );
      const usual =
        asCompiled?.proto.name ?? name ?? nameUnder([...this.#roots, ...packageRoot(path, file.proto.package)], path);
      const isFree = !taken.has(usual) && (asCompiled || !compiledNames.has(usual));
      file.proto.name = isFree ? usual : resolve(path);
      taken.add(file.proto.name);
    }
  }

  #addProto(path: string, root?: string, bytes?: Uint8Array): ProtoFile {
    // A pipe has been read by now, and has no real path.
    const realPath = bytes && !statSync(path).isFile() ? path : attempt(path, () => realpathSync.native(path));
    let proto = this.#byRealPath.get(realPath);
    if (proto) return proto;
    const text = new TextDecoder().decode(bytes ?? this.#read(path));
    proto = this.#byText.get(text);
    if (!proto) {
      proto = { file: parseProto(path, text, this.#budget), path, root };
      this.#protos.push(proto);
      // A vendored copy is the same file. One that only imports may mean other files from another folder.
      const { messageType, enumType, extension, service } = proto.file.proto;
      if (messageType.length + enumType.length + extension.length + service.length > 0) this.#byText.set(text, proto);
    }
    this.#byRealPath.set(realPath, proto);
    return proto;
  }

  #read(path: string): Uint8Array {
    this.#onRead?.(path);
    this.#budget.checkBytes(attempt(path, () => statSync(path)).size, path);
    return attempt(path, () => readFileSync(path));
  }
}

/** Content decides. The name only chooses the error for a file that is neither a schema's text nor a set. */
function isText(path: string, bytes: Uint8Array): boolean {
  if (looksLikeDescriptorSet(bytes)) return false;
  return /\.proto$/i.test(path) || (bytes.length > 0 && !bytes.subarray(0, 1024).some((byte) => byte < 9));
}

function renameImports({ proto, source }: SchemaFile, targets: Map<string, ProtoFile | undefined>): void {
  const offsets = new Map(source?.imports);
  const rename = (name: string): string => {
    const newName = targets.get(name)?.file.proto.name ?? name;
    source?.imports.set(newName, offsets.get(name) ?? 0);
    return newName;
  };
  proto.dependency = proto.dependency.map(rename);
  proto.optionDependency = proto.optionDependency.map(rename);
}

const isVisible = (name: string): boolean => !name.startsWith(".") && name !== "node_modules" && name !== "__MACOSX";

const PROTO_FOLDER: WalkRule = {
  takesFile: (name) => isVisible(name) && /\.proto$/i.test(name),
  rulesInside: (name) => (isVisible(name) ? [PROTO_FOLDER] : []),
  searches: true,
};

function protoFilesIn(folder: string): string[] {
  try {
    return sortedBy(
      Array.from(walkFolders([{ folder, rule: PROTO_FOLDER }]), ({ name }) => name),
      folderOrder,
    );
  } catch (cause) {
    throw cause instanceof WirecolError ? new WirecolError("schema", cause.reason, cause.place, { cause }) : cause;
  }
}

function groupBy<T>(items: readonly T[], keyOf: (item: T) => string): (key: string) => T[] {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return (key: string): T[] => groups.get(key) ?? [];
}

function attempt<T>(file: string, action: () => T): T {
  try {
    return action();
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException;
    const reason =
      code === "ENOENT" ? "There is no such schema file or folder." : `Cannot read the schema: ${message}.`;
    throw new WirecolError("schema", reason, { file }, { cause });
  }
}
