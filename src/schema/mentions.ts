import { typeNames } from "./copies.ts";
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
  const inPackage = `.${other.proto.package}`;
  return names.some((name) => {
    const parts = name.split(".").filter(Boolean);
    const at = parts.findIndex((part) => declared.has(part));
    return at === 0 || (at > 0 && inPackage.endsWith(`.${parts.slice(0, at).join(".")}`));
  });
}
