import { existsSync, fstatSync, readdirSync, type Stats, statSync } from "node:fs";
import { join } from "node:path";
import { WirecolError } from "../errors.ts";
import { attempt } from "./files.ts";

/** One file to read, or standard input. */
export interface Input {
  /** What messages and `_file` call it. */
  readonly name: string;
  /** `null` for standard input. */
  readonly path: string | null;
  /** `null` for a pipe or a device, which can be read only once. */
  readonly size: number | null;
  readonly modified: number;
  /** Equal for two names of one file. */
  readonly identity: string;
}

/** The folder in which a dataset keeps its state. A dataset is never input, even if it lies among the input. */
export const DATASET_STATE = "_wirecol";

const STANDARD_INPUT = "(standard input)";

/** What lies beside data in a folder without being data: hidden files, markers such as `_SUCCESS`, and schemas. */
const NOT_DATA = /^\.|^_(SUCCESS|temporary|started|committed)|\.proto$/;

export function identityOf({ dev, ino }: Stats): string {
  return `${dev}:${ino}`;
}

/** Expands files, folders, globs and `-`, in the order given. Folders and globs are sorted by name. */
export async function listInputs(patterns: string | readonly string[]): Promise<Input[]> {
  const list = [patterns].flat();
  if (list.length === 0)
    throw new WirecolError("argument", "Name a file, a folder or a glob, or - for standard input.");
  if (list.indexOf("-") !== list.lastIndexOf("-")) {
    throw new WirecolError("argument", "Standard input (-) can be read only once.");
  }
  return (await Promise.all(list.map(expand))).flat();
}

async function expand(pattern: string): Promise<Input[]> {
  if (pattern === "-") return [{ ...describe(STANDARD_INPUT, fstatSync(0)), path: null, size: null }];
  const isGlob = /[*?[{]/.test(pattern) && !existsSync(pattern);
  const paths = isGlob ? await matchGlob(pattern) : [pattern];
  const inputs = paths.flatMap((path) => walk(path, []));
  if (inputs.length > 0) return inputs;
  throw new WirecolError("argument", isGlob ? "No file matches." : "The folder holds no data files.", {
    file: pattern,
  });
}

async function matchGlob(pattern: string): Promise<string[]> {
  const { glob } = await import("tinyglobby");
  return (await glob(pattern, { absolute: pattern.startsWith("/"), expandDirectories: false })).sort();
}

function walk(path: string, ancestors: readonly string[]): Input[] {
  const stats = attempt("read", path, () => statSync(path));
  if (!stats.isDirectory()) return [describe(path, stats)];
  // A link can lead back to a folder that is being listed.
  if (ancestors.includes(identityOf(stats))) return [];
  const names = attempt("read", path, () => readdirSync(path));
  if (names.includes(DATASET_STATE)) return [];
  return names
    .filter((name) => !NOT_DATA.test(name))
    .sort()
    .flatMap((name) => walk(join(path, name), [...ancestors, identityOf(stats)]));
}

function describe(path: string, stats: Stats): Input {
  const size = stats.isFile() ? stats.size : null;
  return { name: path, path, size, modified: stats.mtimeMs, identity: identityOf(stats) };
}
