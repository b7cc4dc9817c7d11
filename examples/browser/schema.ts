import { type DataType, type Field, Schema } from "wirecol";

export const isProto = ({ name }: File): boolean => name.endsWith(".proto");

/** Reads .proto files, or else descriptor sets. */
export async function readSchema(files: readonly File[]): Promise<Schema> {
  if (!files.some(isProto)) return Schema.loadDescriptorSet(await Promise.all(files.map((file) => file.arrayBuffer())));
  if (!files.every(isProto)) throw new Error("Give either .proto files or descriptor sets, not both.");
  const texts = await Promise.all(files.map((file) => file.text()));
  // A browser hides a file's folder, so each file takes the path by which another imports it.
  const imports = texts.map((text) =>
    Array.from(text.matchAll(/\bimport\s+(?:\w+\s+)?["'](.+?)["']/g), ([, path]) => path),
  );
  const paths = files.map(({ name }, index) => {
    const others = imports.toSpliced(index, 1).flat();
    return others.find((path) => `/${path}`.endsWith(`/${name}`) && !path.startsWith("google/protobuf/")) ?? name;
  });
  const twice = paths.find((path, index) => paths.indexOf(path) !== index);
  if (twice) throw new Error(`Two files would both be ${twice}. Give a descriptor set instead.`);
  return Schema.fromProto(Object.fromEntries(paths.map((path, index) => [path, texts[index]])));
}

/**
 * The names of the messages. Records tend to be of a type that no other holds, so those come first.
 * The unusable ones come last, and choosing one shows what it lacks.
 */
export function messageNames(schema: Schema): string[] {
  const messages = schema.messages();
  const held = new Set(messages.flatMap(({ fields }) => fields.map(({ message }) => message?.typeName)));
  const rank = (name: string): number => (name.startsWith("google.protobuf.") ? 2 : Number(held.has(name)));
  const usable = messages.map(({ typeName }) => typeName).sort((a, b) => rank(a) - rank(b));
  return [...usable, ...schema.unusableMessages()];
}

/** Every path into these columns. A map or a list of scalars is a leaf. */
export function* paths(
  fields: readonly Field[],
  prefix = "",
): Generator<{ path: string; isLeaf: boolean; isList: boolean }> {
  for (const { name, type } of fields) {
    const inner = innermost(type);
    yield { path: prefix + name, isLeaf: inner.kind !== "struct", isList: type.kind === "list" };
    if (inner.kind === "struct") yield* paths(inner.fields, `${prefix}${name}.`);
  }
}

/** The type below any levels of lists. */
export function innermost(type: DataType): DataType {
  return type.kind === "list" ? innermost(type.item.type) : type;
}

export const isNumber = ({ kind }: DataType): boolean => /^(u?int|float)/.test(kind);
