import { Minimatch } from "minimatch";

/** Whether a file is left out. `name` is the whole of it, and `path` its end, below the folder or archive. Both use `/`. */
export type Exclusion = (name: string, path: string) => boolean;

const OPTIONS = { dot: true, nonegate: true, nocomment: true };

/** A glob leaves out each file or folder whose path ends in a match, or whose whole name is one. */
export function compileExclusion(globs: string | readonly string[]): Exclusion {
  const plain = [globs].flat().map((glob) => glob.replace(/^(\.\/)+|(?<=.)\/+$/g, ""));
  const whole = plain.map((glob) => new Minimatch(glob, OPTIONS));
  const ends = plain.filter((glob) => !glob.startsWith("/")).map((glob) => new Minimatch(`**/${glob}`, OPTIONS));
  return (name, path) => {
    const above = name.slice(0, name.length - path.length);
    for (let end = path.length; end > 0; end = path.lastIndexOf("/", end - 1)) {
      const part = path.slice(0, end);
      if (ends.some((glob) => glob.match(part)) || whole.some((glob) => glob.match(above + part))) return true;
    }
    return false;
  };
}
