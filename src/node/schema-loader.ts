import { realpathSync, statSync } from "node:fs";
import { basename, join, resolve, sep } from "node:path";
import { WirecolError } from "../errors.ts";
import { Budget } from "../schema/budget.ts";
import { looksLikeDescriptorSet, readDescriptorSet, type ZstdMaker, zstdFor } from "../schema/descriptor-set.ts";
import { mentions } from "../schema/mentions.ts";
import { parseProto } from "../schema/parser/file.ts";
import { unparsedFile } from "../schema/parser/unparsed.ts";
import { Schema } from "../schema/schema.ts";
import type { SchemaFile } from "../schema/schema-file.ts";
import { WELL_KNOWN_FILES } from "../schema/well-known.ts";
import { bestByEnding, findIn, foldersToSearch, nameUnder, packageRoot } from "./proto-paths.ts";
import { attempt, findSources, type LoadSchemaOptions, readSchemaFile, type SchemaSource } from "./schema-sources.ts";

/** `loadSchema` for callers that can wait, so that zstd is loaded only when it is met. */
export async function openSchema(paths: readonly string[], options: LoadSchemaOptions): Promise<Schema> {
  const sources = findSources(paths, options);
  const contents = sources.flatMap((source) => ("bytes" in source ? [source.bytes] : []));
  return buildSchema(sources, options, await zstdFor(contents));
}

/**
 * A file that has only its bare name in common with an import may be another file, and then hides that the import is
 * missing. So if the schema is not sound with such files, it is loaded again without those that nothing refers to.
 */
export function buildSchema(sources: readonly SchemaSource[], options: LoadSchemaOptions, zstd?: ZstdMaker): Schema {
  const loader = new Loader(options, new Set());
  const files = loader.load(sources, zstd);
  const { doubtful } = loader;
  try {
    const schema = new Schema(files);
    if (doubtful.size === 0 || schema.notices.length === 0) return schema;
  } catch (error) {
    if (doubtful.size === 0) throw error;
  }
  return new Schema(new Loader(options, doubtful).load(sources, zstd));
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
  /** The imports that were matched by bare name alone to a file that the importer has no use for, as `keyOf` gives. */
  readonly doubtful = new Set<string>();
  /** The imports that are not to be matched by bare name. */
  readonly #exact: ReadonlySet<string>;
  readonly #budget = new Budget();
  /** The import paths, then the folders that were given as the schema. */
  readonly #roots: string[];
  readonly #compiled: SchemaFile[] = [];
  readonly #protos: ProtoFile[] = [];
  readonly #byRealPath = new Map<string, ProtoFile>();
  readonly #byText = new Map<string, ProtoFile>();
  /** The names of the imports that were not found. */
  readonly #missing = new Set<string>();
  readonly #options: LoadSchemaOptions;

  constructor(options: LoadSchemaOptions, exact: ReadonlySet<string>) {
    this.#options = options;
    this.#exact = exact;
    this.#roots = [options.importPaths ?? []].flat();
  }

  load(sources: readonly SchemaSource[], zstd: ZstdMaker | undefined): SchemaFile[] {
    for (const source of sources) {
      const { path } = source;
      if ("files" in source) {
        this.#roots.push(path);
        for (const file of source.files) this.#addProto(file, true);
      } else if (isText(path, source.bytes)) {
        this.#addProto(path, false, undefined, source.bytes).file.isIncidental = false;
      } else {
        for (const file of readDescriptorSet(source.bytes, this.#budget, zstd, path)) this.#compiled.push(file);
      }
    }
    return this.#finish();
  }

  /** Loads what is imported, then gives each file one name and makes every import use it. */
  #finish(): SchemaFile[] {
    const given = groupBy(this.#protos, ({ path }) => basename(path));
    const compiledNames = new Set(this.#compiled.map(({ proto }) => proto.name));
    const lackedBySets = this.#completeSets(compiledNames, given);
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
    for (const [name, proto] of lackedBySets) proto.name = name;
    this.#nameFiles(compiledNames);
    for (const [{ file }, imported] of targets) renameImports(file, imported);
    return [...this.#compiled, ...this.#protos.map(({ file }) => file)];
  }

  /** The .proto files that stand for imports which the descriptor sets lack, by those names. */
  #completeSets(compiledNames: Set<string>, given: (bareName: string) => ProtoFile[]): Map<string, ProtoFile> {
    const found = new Map<string, ProtoFile>();
    for (const file of this.#compiled) {
      for (const name of file.proto.dependency.filter((name) => !compiledNames.has(name) && !found.has(name))) {
        let proto = bestByEnding(given(basename(name)), name, false);
        if (!proto && WELL_KNOWN_FILES.has(name)) continue;
        const onDisk = proto ? undefined : findIn(this.#roots, name, false);
        proto ??= onDisk && this.#addProto(onDisk.path, false, onDisk.folder);
        if (proto) found.set(name, proto);
        else this.#miss(file, name, this.#roots);
      }
    }
    return found;
  }

  /** The file that an import means, unless it is well known or missing. `namesakes` are the given files of its bare name. */
  #import(importer: ProtoFile, name: string, namesakes: ProtoFile[]): ProtoFile | undefined {
    const { file, path, root } = importer;
    const folders = foldersToSearch(path, file.proto.package, root ? [...this.#roots, root] : this.#roots);
    const others = namesakes.filter((proto) => proto !== importer);
    const load = (found: { path: string; folder: string } | undefined): ProtoFile | undefined =>
      found && this.#addProto(found.path, !!file.isIncidental, found.folder);
    let target = load(findIn(folders, name, false, path)) ?? bestByEnding(others, name, false);
    if (!target && WELL_KNOWN_FILES.has(name)) return undefined;
    if (!target && !this.#exact.has(keyOf(importer, name))) {
      // Files that were saved side by side still import each other by their old folders.
      target = bestByEnding(others, name, true) ?? load(findIn([join(path, "..")], basename(name), false, path));
      if (target && !isOfUse(target, importer, name)) this.doubtful.add(keyOf(importer, name));
    }
    // A file that can only mean itself gets the error for a cycle.
    target ??= load(findIn(folders, name, false));
    if (target) target.name ??= name;
    else this.#miss(file, name, folders);
    return target;
  }

  #miss(importer: SchemaFile, name: string, folders: readonly string[]): void {
    importer.searched ??= folders.map((folder) => resolve(folder));
    this.#missing.add(name);
  }

  #nameFiles(compiledNames: Set<string>): void {
    const compiled = groupBy(this.#compiled, ({ proto }) => basename(proto.name));
    // A file that had the name of a missing import would be taken for it.
    const taken = new Set(this.#missing);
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

  #addProto(path: string, isIncidental: boolean, root?: string, bytes?: Uint8Array): ProtoFile {
    // A pipe has been read by now, and has no real path.
    const realPath = bytes && !statSync(path).isFile() ? path : attempt(path, () => realpathSync.native(path));
    let proto = this.#byRealPath.get(realPath);
    if (proto) return proto;
    const text = new TextDecoder().decode(bytes ?? readSchemaFile(path, this.#budget, this.#options));
    proto = this.#byText.get(text);
    if (!proto) {
      proto = { file: { ...this.#parse(path, text, isIncidental), isIncidental }, path, root };
      this.#protos.push(proto);
      // A vendored copy is the same file. One that only imports may mean other files from another folder.
      const { messageType, enumType, extension, service } = proto.file.proto;
      if (messageType.length + enumType.length + extension.length + service.length > 0) this.#byText.set(text, proto);
    }
    this.#byRealPath.set(realPath, proto);
    return proto;
  }

  #parse(path: string, text: string, isIncidental: boolean): SchemaFile {
    try {
      return parseProto(path, text, this.#budget);
    } catch (error) {
      if (isIncidental && error instanceof WirecolError && error.kind === "schema")
        return unparsedFile(path, text, error);
      throw error;
    }
  }
}

function keyOf({ path }: ProtoFile, name: string): string {
  return JSON.stringify([path, name]);
}

/** Whether the importer refers to the file, and has no other import than `name` that could bring it in. */
function isOfUse(target: ProtoFile, { file }: ProtoFile, name: string): boolean {
  const imports = [...(file.source?.imports.keys() ?? [])];
  return (
    !imports.some((other) => other !== name && resolve(target.path).endsWith(join(sep, other))) &&
    mentions(file, target.file)
  );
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

function groupBy<T>(items: readonly T[], keyOf: (item: T) => string): (key: string) => T[] {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return (key: string): T[] => groups.get(key) ?? [];
}
