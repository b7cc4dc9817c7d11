import { statSync } from "node:fs";
import { isAbsolute, posix, relative, resolve, sep } from "node:path";
import { braceExpand, GLOBSTAR, Minimatch, type ParseReturnFiltered } from "minimatch";
import { WirecolError } from "../errors.ts";
import { fileError } from "./files.ts";
import type { WalkRoot, WalkRule } from "./walk-folder.ts";

/** Each alternative is a walk of its own. */
const MAX_ALTERNATIVES = 10_000;
const OPTIONS = { nonegate: true, nocomment: true, windowsPathsNoEscape: sep === "\\" };

/** The walks that find what a glob matches. A folder that it matches is walked with `rulesInMatch`. */
export function globRoots(glob: string, rulesInMatch: WalkRule["rulesInside"]): WalkRoot[] {
  const alternatives = braceExpand(glob, { braceExpandMax: MAX_ALTERNATIVES + 1 });
  if (alternatives.length > MAX_ALTERNATIVES) {
    throw new WirecolError("limit", `Its braces stand for more than ${MAX_ALTERNATIVES} patterns.`, { file: glob });
  }
  return alternatives.flatMap((alternative) => {
    const [parts = []] = new Minimatch(posix.normalize(alternative), { ...OPTIONS, nobrace: true }).set;
    const foldersOnly = parts.at(-1) === "";
    const segments = foldersOnly ? parts.slice(0, -1) : parts;
    // A name that Node could not decode from the command line must be searched for, like a wildcard.
    const fixed = segments.findIndex((segment, index) => !isExact(segment) || index === segments.length - 1);
    if (fixed < 0) return [];
    const prefix = resolve(
      segments
        .slice(0, fixed)
        .map((segment) => `${String(segment)}/`)
        .join(""),
    );
    const folder = isAbsolute(alternative) ? prefix : relative(".", prefix) || ".";
    if (!isFolder(folder)) return [];
    return rulesFor(segments.slice(fixed), foldersOnly, rulesInMatch).map((rule) => ({ folder, rule }));
  });
}

function isExact(segment: ParseReturnFiltered): boolean {
  return typeof segment === "string" && !segment.includes("\ufffd");
}

/** The rules for the folder in which the first of these segments is matched. */
function rulesFor(
  [segment, ...rest]: readonly ParseReturnFiltered[],
  foldersOnly: boolean,
  rulesInMatch: WalkRule["rulesInside"],
): WalkRule[] {
  const isLast = rest.length === 0;
  const next = isLast ? [] : rulesFor(rest, foldersOnly, rulesInMatch);
  if (segment === GLOBSTAR) {
    const descend: WalkRule = {
      takesFile: (name) => isLast && !name.startsWith("."),
      rulesInside: (name) => (name.startsWith(".") ? [] : here),
      searches: true,
    };
    const here = [...next, descend];
    return here;
  }
  const matches = (name: string): boolean => (typeof segment === "string" ? name === segment : segment.test(name));
  return [
    {
      takesFile: (name) => isLast && !foldersOnly && matches(name),
      rulesInside: (name) => (!matches(name) ? [] : isLast ? rulesInMatch(name) : next),
    },
  ];
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch (error) {
    if (["ENOENT", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code ?? "")) return false;
    throw fileError(error, "read", path);
  }
}
