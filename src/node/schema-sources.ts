/** The files and folders that are given as a schema. */
import { readFileSync, statSync } from "node:fs";
import { WirecolError } from "../errors.ts";
import { Budget } from "../schema/budget.ts";
import { findIn } from "./proto-paths.ts";
import { folderOrder, sortedBy, type WalkRule, walkFolders } from "./walk-folder.ts";

export interface LoadSchemaOptions {
  /** Folders to search first for imports, like protoc's `-I`. */
  readonly importPaths?: string | readonly string[];
  /** Told of each file that is read, imports included. */
  readonly onRead?: (path: string) => void;
}

/** A file with its content, since it may be a pipe, or a folder with the paths of its .proto files. */
export type SchemaSource =
  { readonly path: string; readonly bytes: Uint8Array } | { readonly path: string; readonly files: readonly string[] };

export function findSources(paths: string | readonly string[], options: LoadSchemaOptions): SchemaSource[] {
  const given = [paths].flat();
  const roots = [options.importPaths ?? []].flat();
  if (given.length === 0 || [...given, ...roots].some((path) => typeof path !== "string")) {
    throw new WirecolError(
      "argument",
      "loadSchema takes the path of a .proto file, a folder or a descriptor set, or a list of them.",
    );
  }
  const budget = new Budget();
  return given.map((name) => {
    // Like protoc, take a name that is relative to an import path.
    const path = (findIn([""], name, true) ?? findIn(roots, name, true))?.path ?? name;
    if (!attempt(path, () => statSync(path)).isDirectory()) {
      const bytes = readSchemaFile(path, budget, options);
      budget.spendBytes(bytes.length, path);
      return { path, bytes };
    }
    const files = protoFilesIn(path);
    if (files.length === 0) throw new WirecolError("schema", "This folder holds no .proto file.", { file: path });
    roots.push(path);
    return { path, files };
  });
}

export function readSchemaFile(path: string, budget: Budget, { onRead }: LoadSchemaOptions): Uint8Array {
  onRead?.(path);
  budget.checkBytes(attempt(path, () => statSync(path)).size, path);
  return attempt(path, () => readFileSync(path));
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

export function attempt<T>(file: string, action: () => T): T {
  try {
    return action();
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException;
    const reason =
      code === "ENOENT" ? "There is no such schema file or folder." : `Cannot read the schema: ${message}.`;
    throw new WirecolError("schema", reason, { file }, { cause });
  }
}
