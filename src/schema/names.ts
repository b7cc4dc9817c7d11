const LOWER_A = 97;
const LOWER_Z = 122;
const CASE_DISTANCE = 32;

/** The default JSON name of a field: `user_id` gives `userId`. */
export function jsonNameOf(name: string): string {
  let result = "";
  let start = 0;
  for (let at = name.indexOf("_"); at >= 0; at = name.indexOf("_", start)) {
    result += name.slice(start, at);
    start = at + 1;
    const next = name.charCodeAt(start);
    if (next >= LOWER_A && next <= LOWER_Z) {
      result += String.fromCharCode(next - CASE_DISTANCE);
      start++;
    }
  }
  return result + name.slice(start);
}

/** What the full names in a file start with: `.shop.v1`, or nothing if it has no package. */
export function scopeOf(file: { readonly package: string }): string {
  return file.package && `.${file.package}`;
}

/** The name of the message that holds a map field's entries: `by_id` gives `ByIdEntry`. */
export function entryNameOf(name: string): string {
  return `${jsonNameOf(`_${name}`)}Entry`;
}
