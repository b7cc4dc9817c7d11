import type { View } from "./imports.ts";
import type { Definition } from "./symbols.ts";

/**
 * Whether a missing import may declare something that `name` would mean instead of `found`. Names are sought from the
 * inside out, and another file can add to a package but not to a message. So only a name that was found outside the
 * file's own package is at risk.
 */
export function mayBeShadowed(name: string, from: Definition, found: Definition, view: View | undefined): boolean {
  if (!view?.missing.length || name.startsWith(".")) return false;
  const foundIn = found.name.slice(0, -name.length - 1);
  const nearer: string[] = [];
  for (let scope: Definition | undefined = from; scope && scope.name !== foundIn; scope = scope.parent) {
    if (scope.kind === "package") nearer.push(scope.name);
  }
  if (nearer.length === 0) return false;
  // The packages that the name itself spells, as in `common.Money`.
  const qualifier = packageOf(found).slice(foundIn.length);
  // A file of any path may be in the importer's own package, and declare a plain `Money` there.
  if (qualifier === "") return true;
  // It would take a second package `common`, inside the importer's. The missing file could pass on one that is loaded.
  const [outermost] = found.name.slice(foundIn.length + qualifier.length + 1).split(".");
  if (nearer.some((scope) => view.isDeclared(`${scope}${qualifier}.${outermost}`))) return true;
  // Otherwise only the import's folders can show that there is one.
  const foundAt = foldersOf(found.file?.proto.name ?? "");
  return view.missing.some((file) => {
    const folders = foldersOf(file.name);
    if (folders === foundAt || !folders.endsWith(qualifier)) return false;
    return nearer.some((scope) => folders.endsWith(scope + qualifier) || (scope + qualifier).endsWith(folders));
  });
}

function packageOf(definition: Definition): string {
  return definition.kind === "package" || !definition.parent ? definition.name : packageOf(definition.parent);
}

/** The folders of an import, spelt as a package: `.shop.v1` for `shop/v1/order.proto`. */
function foldersOf(path: string): string {
  return ["", ...path.split("/").slice(0, -1)].join(".");
}
