import { isUtf8 } from "node:buffer";
import { type BigIntStats, type Dirent, readdirSync, realpathSync, statSync } from "node:fs";
import { join, relative, sep } from "node:path";
import type { Exclusion } from "../archives/exclude.ts";
import { printable } from "../archives/names.ts";
import { WirecolError } from "../errors.ts";
import { attempt, fileError } from "./files.ts";

/** A path, with a printable name for it. */
export interface NamedPath {
  /** The path itself, with `\xNN` for each byte that is not UTF-8. */
  readonly name: string;
  /** Bytes only if it is not UTF-8. */
  readonly path: string | Buffer;
}

export interface FoundFile extends NamedPath {
  readonly stats: BigIntStats;
}

/** What a walk wants from one folder. The names that it is given have U+FFFD for bytes that are not UTF-8. */
export interface WalkRule {
  takesFile(name: string): boolean;
  /** The rules that apply inside the subfolder of this name. With none, it is not entered. */
  rulesInside(name: string): readonly WalkRule[];
  /** A folder that holds an entry of this name is left out. */
  readonly skipsFolderWith?: string;
  /** Set when the rule enters every folder to search it. A broken link is then an error only if `takesFile` wants it. */
  readonly searches?: boolean;
}

/** A folder to walk, and the rule to apply in it. */
export interface WalkRoot {
  readonly folder: string;
  readonly rule: WalkRule;
}

/** Equal for two names of one file. Inode numbers need all 64 bits, which a Number does not hold. */
export function identityOf({ dev, ino }: Pick<BigIntStats, "dev" | "ino">): string {
  return `${dev}:${ino}`;
}

/**
 * Equal for two paths that lead to one entry of a folder. Hard links stay apart: backup tools make them of files that
 * only happen to be equal, and their rows would go missing. Some file systems give 0 as every inode number.
 */
export function distinctKey({ name, path, stats }: FoundFile): string {
  const needsPath = stats.ino === 0n || (stats.isFile() && stats.nlink > 1n);
  return needsPath ? attempt("read", name, () => realpathSync.native(path, "latin1")) : identityOf(stats);
}

/**
 * Yields each wanted file once, folder by folder in the order of names. Symbolic links are followed last, so that a
 * file with several names is found under its real one. Whatever is wanted and cannot be read is an error.
 */
export function* walkFolders(roots: readonly WalkRoot[], excludes?: Exclusion): Generator<FoundFile> {
  const files = new Set<string>();
  // A glob can reach one folder at two depths and want different files each time.
  const folders = new Map<WalkRule, Set<string>>();
  const links: [NamedPath, string, WalkRule, string][] = [];
  /** The folder from which the walk reached the present entry. */
  let root = "";
  const isExcluded = ({ name }: NamedPath): boolean =>
    excludes?.(name.replaceAll(sep, "/"), relative(root, name).replaceAll(sep, "/")) ?? false;

  function* walk(folder: FoundFile, rule: WalkRule): Generator<FoundFile> {
    const walked = folders.get(rule) ?? new Set<string>();
    folders.set(rule, walked);
    if (!addNew(walked, distinctKey(folder))) return;
    const entries = readFolder(folder);
    if (entries.some(({ name }) => name === rule.skipsFolderWith)) return;
    for (const { name, bytes, type } of entries) {
      const mayBeFolder = type.isDirectory() || type.isSymbolicLink();
      const isWanted =
        (mayBeFolder && rule.rulesInside(name).length > 0) || (!type.isDirectory() && rule.takesFile(name));
      if (!isWanted) continue;
      const entry = childOf(folder, name, bytes);
      if (isExcluded(entry)) continue;
      if (type.isSymbolicLink()) links.push([entry, name, rule, root]);
      else yield* visit(withStats(entry), name, rule);
    }
  }

  function* visit(entry: FoundFile, name: string, rule: WalkRule): Generator<FoundFile> {
    if (entry.stats.isDirectory()) for (const inside of rule.rulesInside(name)) yield* walk(entry, inside);
    else if (rule.takesFile(name)) {
      if (!entry.stats.isFile()) throw specialFileError(entry);
      if (addNew(files, distinctKey(entry))) yield entry;
    }
  }

  for (const { folder, rule } of roots) {
    root = folder;
    yield* walk(withStats({ name: folder, path: folder }), rule);
  }
  // The list grows as linked folders are walked.
  for (const [link, name, rule, from] of links) {
    root = from;
    const target = followLink(link, rule.takesFile(name) || !rule.searches);
    if (target) yield* visit(target, name, rule);
  }
}

/** The key that sorts paths as a walk with no links finds them: by name, each subfolder where its own name sorts. */
export function folderOrder(path: string): string {
  return path.replaceAll(sep, "\0");
}

/** Sorts by UTF-16 code units, which no locale changes. */
export function sortedBy<Item>(items: readonly Item[], keyOf: (item: Item) => string): Item[] {
  const keyed = items.map((item) => ({ item, key: keyOf(item) }));
  return keyed.sort((a, b) => (a.key < b.key ? -1 : Number(a.key > b.key))).map(({ item }) => item);
}

export function withStats({ name, path }: NamedPath): FoundFile {
  return { name, path, stats: attempt("read", name, () => statSync(path, { bigint: true })) };
}

function addNew(set: Set<string>, key: string): boolean {
  return set.size < set.add(key).size;
}

interface FolderEntry {
  readonly name: string;
  /** Set when the name is not UTF-8. */
  readonly bytes?: Buffer;
  readonly type: Pick<Dirent, "isDirectory" | "isSymbolicLink">;
}

function readFolder({ name, path }: NamedPath): FolderEntry[] {
  const read = (encoding: "utf8" | "latin1"): Dirent[] =>
    attempt("read", name, () => readdirSync(path, { withFileTypes: true, encoding }));
  let entries = read("utf8").map((type): FolderEntry => ({ name: type.name, type }));
  if (entries.some(({ name }) => name.includes("\ufffd"))) {
    // Latin-1 keeps every byte. It is slower, so only a folder that needs it is read this way.
    entries = read("latin1").map((type) => {
      const bytes = Buffer.from(type.name, "latin1");
      return { name: bytes.toString(), bytes: isUtf8(bytes) ? undefined : bytes, type };
    });
  }
  return sortedBy(entries, ({ name }) => name);
}

function childOf(folder: NamedPath, name: string, bytes: Buffer | undefined): NamedPath {
  if (!bytes && typeof folder.path === "string") {
    const path = join(folder.path, name);
    return { name: path, path };
  }
  const path = Buffer.concat([folder.path, sep, bytes ?? name].map((part) => Buffer.from(part)));
  return { name: join(folder.name, bytes ? printable(bytes) : name), path };
}

function followLink(link: NamedPath, required: boolean): FoundFile | undefined {
  try {
    return { ...link, stats: statSync(link.path, { bigint: true }) };
  } catch (cause) {
    const isBroken = ["ENOENT", "ENOTDIR", "ELOOP"].includes((cause as NodeJS.ErrnoException).code ?? "");
    if (!isBroken) throw fileError(cause, "read", link.name);
    if (!required) return undefined;
    throw new WirecolError("argument", "It is a link that leads nowhere.", { file: link.name }, { cause });
  }
}

function specialFileError({ name, stats }: FoundFile): WirecolError {
  const kind = stats.isFIFO() ? "FIFO" : stats.isSocket() ? "socket" : "device";
  const reason = `It is a ${kind}, and a folder or glob stands only for regular files. Name it directly, or move it away.`;
  return new WirecolError("argument", reason, { file: name });
}
