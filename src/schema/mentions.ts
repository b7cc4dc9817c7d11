import { typeNames } from "./copies.ts";
import { scopeOf } from "./names.ts";
import type { SchemaFile } from "./schema-file.ts";

/** Whether a parsed file has a name, of a type or an option, that could refer to something in another file. */
export function mentions({ proto, source }: SchemaFile, other: SchemaFile): boolean {
  const { messageType, enumType, extension, publicDependency } = other.proto;
  if (publicDependency.length > 0) return true;
  const declared = new Set([...messageType, ...enumType, ...extension].map(({ name }) => name));
  const names = [
    ...typeNames(proto.messageType, proto.extension),
    ...proto.service.flatMap(({ method }) => method.flatMap(({ inputType, outputType }) => [inputType, outputType])),
    ...(source?.options ?? []).flatMap(({ name }) =>
      name.filter((part) => part[0] === "(").map((part) => part.slice(1, -1)),
    ),
  ];
  const [own, theirs] = [proto, other.proto].map((file) => `${scopeOf(file)}.`);
  return names.some((name) => {
    const parts = name.split(".").filter(Boolean);
    const at = parts.findIndex((part) => declared.has(part));
    const qualifier = ["", ...parts.slice(0, at), ""].join(".");
    // What the name leaves out of the other file's package must be a scope around this file.
    return (
      at >= 0 && theirs.endsWith(qualifier) && own.startsWith(theirs.slice(0, theirs.length - qualifier.length + 1))
    );
  });
}
