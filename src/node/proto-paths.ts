import { existsSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";

/** The folders that a file's imports may start from, likeliest first. */
export function foldersToSearch(path: string, packageName: string, roots: readonly string[]): string[] {
  const folders = [...roots, ...packageRoot(path, packageName), dirname(path)];
  for (let folder = resolve(dirname(path)); folder !== dirname(folder); folder = dirname(folder))
    folders.push(dirname(folder));
  folders.push(".");
  const byAbsolutePath = new Map<string, string>();
  for (const folder of folders) if (!byAbsolutePath.has(resolve(folder))) byAbsolutePath.set(resolve(folder), folder);
  return [...byAbsolutePath.values()];
}

/** For `x/shop/v1/order.proto` in the package `shop.v1` this is `x`. Empty when the folders do not spell the package. */
export function packageRoot(path: string, packageName: string): string[] {
  const parts = packageName.split(".");
  const matches = packageName !== "" && resolve(dirname(path)).endsWith(sep + parts.join(sep));
  return matches ? [join(dirname(path), "../".repeat(parts.length))] : [];
}

/** The first folder that holds `name`, other than as the file `except`. Only with `anyKind` may it be no plain file. */
export function findIn(
  folders: readonly string[],
  name: string,
  anyKind: boolean,
  except?: string,
): { path: string; folder: string } | undefined {
  for (const folder of folders) {
    const path = join(folder, anyKind ? name : name.replaceAll("\\", "/"));
    if (!existsSync(path) || (except && resolve(path) === resolve(except))) continue;
    if (anyKind || statSync(path).isFile()) return { path, folder };
  }
  return undefined;
}

/** The only file whose path ends in `name`; if `partly`, the only one that shares the longest ending with it. */
export function bestByEnding<T extends { readonly path: string }>(
  files: readonly T[],
  name: string,
  partly: boolean,
): T | undefined {
  const parts = name.split("/");
  for (let skipped = 0; skipped < (partly ? parts.length : 1); skipped++) {
    const ending = sep + parts.slice(skipped).join(sep);
    const matches = files.filter(({ path }) => resolve(path).endsWith(ending));
    if (matches.length > 0) return matches.length === 1 ? matches[0] : undefined;
  }
  return undefined;
}

/** What an import would call a file: its path from the first root that holds it, or else its bare name. */
export function nameUnder(roots: readonly string[], path: string): string {
  const names = roots.map((root) => relative(root, path));
  return (names.find((name) => !name.startsWith(`..${sep}`) && !isAbsolute(name)) ?? basename(path)).replaceAll(
    sep,
    "/",
  );
}
