import { type BigIntStats, existsSync, fstatSync, realpathSync } from "node:fs";
import { resolve, sep } from "node:path";
import type { Exclusion } from "../archives/exclude.ts";
import { isData, isMarker } from "../archives/names.ts";
import { WirecolError } from "../errors.ts";
import { attempt } from "./files.ts";
import {
  distinctKey,
  type FoundFile,
  folderOrder,
  identityOf,
  sortedBy,
  type WalkRule,
  walkFolders,
  withStats,
} from "./walk-folder.ts";

export { identityOf };

/** One file to read, or standard input. */
export interface InputFile {
  /** What messages and `_file` call it: the path, with `\xNN` for each byte that is not UTF-8. */
  readonly name: string;
  /** Bytes if it is not UTF-8, and `null` for standard input. */
  readonly path: string | Buffer | null;
  /** `null` for a pipe or a device, which can be read only once. */
  readonly size: number | null;
  /** Milliseconds since 1970. */
  readonly modified: number;
  /** Equal for two names of one file. */
  readonly identity: string;
}

/** The folder in which a dataset keeps its state. A dataset is never input, even if it lies among the input. */
export const DATASET_STATE = "_wirecol";

const STANDARD_INPUT = "(standard input)";

const DATA_FOLDER: WalkRule = {
  takesFile: isData,
  rulesInside: (name) => (isData(name) ? [DATA_FOLDER] : []),
  skipsFolderWith: DATASET_STATE,
};

/** A file, and what is needed to tell whether another argument has it too. */
interface Listed {
  readonly input: InputFile;
  /** Equal for two names of one regular file. Other files have none, and are never left out. */
  readonly key?: string;
  /** Whether an argument names it, as opposed to a folder or glob that holds it. */
  readonly named: boolean;
}

/**
 * Expands files, folders, globs and `-`, in the order given. Folders and globs are sorted by name. Every file is listed
 * once, except that a file whose name is given again, in the same spelling, is listed again.
 */
export async function listInputs(
  patterns: string | readonly string[],
  exclude: string | readonly string[] = [],
): Promise<InputFile[]> {
  const list = [patterns].flat();
  if (list.length === 0)
    throw new WirecolError("argument", "Name a file, a folder or a glob, or - for standard input.");
  if (list.indexOf("-") !== list.lastIndexOf("-")) {
    throw new WirecolError("argument", "Standard input (-) can be read only once.");
  }
  const excludes = exclude.length > 0 ? (await import("../archives/exclude.ts")).compileExclusion(exclude) : undefined;
  const listed: Listed[][] = [];
  for (const pattern of list) listed.push(await expand(pattern, excludes));
  return withoutDuplicates(listed.flat());
}

/** Refuses an address such as `https://host/a`, which the file system would take for a folder called `https:`. */
export function refuseAddress(path: string, action: "read" | "write"): void {
  // One letter is a Windows drive. The error leaves out the rest, which may hold a password or a signature.
  const [scheme] = /^[a-z][a-z\d+.-]+:\/\//i.exec(path) ?? [];
  if (!scheme) return;
  const advice =
    action === "read" ? "Download the file first, or pipe it in." : "Write to a local path, then upload it.";
  const remedy = scheme.toLowerCase() === "file://" ? "Give the path alone." : advice;
  throw new WirecolError("argument", `Cannot ${action} ${scheme} addresses. ${remedy}`);
}

async function expand(pattern: string, excludes: Exclusion | undefined): Promise<Listed[]> {
  if (pattern === "-") {
    const stats = attempt("read", STANDARD_INPUT, () => fstatSync(0, { bigint: true }));
    return [{ input: { ...describe(STANDARD_INPUT, null, stats), size: null }, named: true }];
  }
  refuseAddress(pattern, "read");
  if (/[*?[{\ufffd]/.test(pattern) && !existsSync(pattern)) return expandGlob(pattern, excludes);
  const file = withStats({ name: pattern, path: pattern });
  if (!file.stats.isDirectory()) return [toListed(file, true)];
  const found = Array.from(walkFolders([{ folder: pattern, rule: DATA_FOLDER }], excludes), toFound);
  if (found.length === 0)
    throw new WirecolError("argument", `The folder holds no data files${besides(excludes)}.`, { file: pattern });
  return sortedBy(found, ({ input }) => folderOrder(input.name));
}

async function expandGlob(glob: string, excludes: Exclusion | undefined): Promise<Listed[]> {
  const { globRoots } = await import("./glob.ts");
  const roots = globRoots(glob, (name) => (isMarker(name) || name === DATASET_STATE ? [] : [DATA_FOLDER]));
  const found = Array.from(walkFolders(roots, excludes), toFound);
  if (found.length === 0) throw new WirecolError("argument", `No file matches${besides(excludes)}.`, { file: glob });
  // Node gives U+FFFD for each byte of the command line that is not UTF-8, so a plain name can fit several files.
  if (found.length > 1 && !/[*?[{]/.test(glob) && namesOfLastMatch(glob, found) > 1) {
    const reason = "The name is not UTF-8, and fits several files. Give their folder, or a glob in quotes.";
    throw new WirecolError("argument", reason, { file: glob });
  }
  return sortedBy(found, ({ input }) => input.name.replaceAll(sep, "/"));
}

function besides(excludes: Exclusion | undefined): string {
  return excludes ? ", or all are excluded" : "";
}

/** How many different files or folders were matched by a path with no wildcard. */
function namesOfLastMatch(path: string, found: readonly Listed[]): number {
  const depth = resolve(path).split(sep).length;
  return new Set(found.map(({ input }) => resolve(input.name).split(sep, depth).join(sep))).size;
}

/** Of the names of one file, the first that goes through no link is kept, or else the first. */
function withoutDuplicates(listed: readonly Listed[]): InputFile[] {
  const kept = new Map<string | undefined, Listed>();
  for (const file of listed) {
    const earlier = kept.get(file.key);
    if (!earlier) kept.set(file.key, file);
    else if (file.key && earlier.input.name !== file.input.name && isLinked(earlier.input) && !isLinked(file.input)) {
      kept.set(file.key, file);
    }
  }
  const isRepeat = (file: Listed, first: Listed): boolean =>
    file.named && first.named && file.input.name === first.input.name;
  return listed
    .filter((file) => {
      const first = kept.get(file.key) as Listed;
      return file.key === undefined || file === first || isRepeat(file, first);
    })
    .map(({ input }) => input);
}

function isLinked({ name, path }: InputFile): boolean {
  return attempt("read", name, () => realpathSync.native(path ?? name)) !== resolve(String(path));
}

function toFound(file: FoundFile): Listed {
  return toListed(file, false);
}

function toListed(file: FoundFile, named: boolean): Listed {
  const { name, path, stats } = file;
  return { input: describe(name, path, stats), key: stats.isFile() ? distinctKey(file) : undefined, named };
}

function describe(name: string, path: InputFile["path"], stats: BigIntStats): InputFile {
  const size = stats.isFile() ? Number(stats.size) : null;
  return { name, path, size, modified: millisecondsOf(stats.mtimeNs), identity: identityOf(stats) };
}

/** Rounds exactly as Node does for `mtimeMs`, because datasets store a digest of that number. */
function millisecondsOf(nanoseconds: bigint): number {
  const second = 1_000_000_000n;
  const fraction = ((nanoseconds % second) + second) % second;
  return Number((nanoseconds - fraction) / second) * 1000 + Number(fraction) / 1e6;
}
