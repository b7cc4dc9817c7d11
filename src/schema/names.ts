/** The default JSON name of a field: `user_id` gives `userId`. */
export function jsonNameOf(name: string): string {
  return name.includes("_") ? name.replace(/_+(.?)/g, (_, next: string) => next.toUpperCase()) : name;
}

/** The name of the message that holds a map field's entries: `by_id` gives `ByIdEntry`. */
export function entryNameOf(name: string): string {
  return `${jsonNameOf(`_${name}`)}Entry`;
}
