/** Makes an element. Strings become text nodes, so nothing from a file is ever read as HTML. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  children: readonly (Node | string)[] = [],
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children) made.append(child);
  return made;
}

export function byId<Type extends HTMLElement = HTMLElement>(id: string): Type {
  return document.getElementById(id) as Type;
}

/** Offers these names, and takes the first of the `preferred` that is among them. */
export function offer(select: HTMLSelectElement, names: readonly string[], ...preferred: (string | undefined)[]): void {
  select.replaceChildren();
  for (const name of names) select.add(new Option(name, name));
  select.value = preferred.find((name) => name !== undefined && names.includes(name)) ?? names[0];
}

export function save(name: string, bytes: Uint8Array): void {
  const href = URL.createObjectURL(new Blob([bytes as Uint8Array<ArrayBuffer>]));
  element("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}
