/** protobuf-es builds only files in which every name resolves. This makes such files of those with defects. */
import { create, type FileRegistry } from "@bufbuild/protobuf";
import { type DescriptorProto, DescriptorProtoSchema, type FileDescriptorProto } from "@bufbuild/protobuf/wkt";
import type { Defects } from "./defects.ts";
import type { OrderedFiles } from "./imports.ts";
import { scopeOf } from "./names.ts";

type Contents = Pick<DescriptorProto, "nestedType" | "enumType" | "extension">;

/** A copy of a file without what cannot be used. Such a message is only emptied, since usable types may be nested in it. */
export function usablePart(file: FileDescriptorProto, files: OrderedFiles, defects: Defects): FileDescriptorProto {
  const contentsOf = (scope: string, { nestedType, enumType, extension }: Contents): Contents => ({
    nestedType: nestedType.flatMap((proto) => {
      const name = `${scope}.${proto.name}`;
      if (defects.isContested(name)) return [];
      const base = defects.isUsable(name) ? proto : create(DescriptorProtoSchema, { name: proto.name });
      return [changed(base, contentsOf(name, proto))];
    }),
    enumType: enumType.filter(({ name }) => !defects.isContested(`${scope}.${name}`)),
    extension: extension.filter((field) => defects.keepsExtension(`${scope}.${field.name}`, field)),
  });
  const scope = scopeOf(file);
  const { enumType, extension } = file;
  const { nestedType: messageType, ...rest } = contentsOf(scope, { nestedType: file.messageType, enumType, extension });
  return changed(file, {
    ...rest,
    messageType,
    dependency: file.dependency.filter((name) => files.has(name)),
    publicDependency: [],
    weakDependency: [],
    service: file.service.filter((service) => defects.keepsService(`${scope}.${service.name}`, service)),
  });
}

/** The defaults of a descriptor proto's absent fields are in its prototype. */
function changed<Proto extends object>(proto: Proto, changes: Partial<Proto>): Proto {
  return Object.assign(Object.create(Object.getPrototypeOf(proto)), proto, changes);
}

/** A registry in which the emptied messages cannot be found. */
export function withoutUnusable(registry: FileRegistry, defects: Defects | undefined): FileRegistry {
  if (!defects) return registry;
  const isUsable = (name: string): boolean => defects.isUsable(`.${name}`);
  const types = [...registry].filter(({ typeName }) => isUsable(typeName));
  return {
    ...registry,
    get files(): FileRegistry["files"] {
      return registry.files;
    },
    get: (name) => (isUsable(name) ? registry.get(name) : undefined),
    getMessage: (name) => (isUsable(name) ? registry.getMessage(name) : undefined),
    [Symbol.iterator]: () => types.values(),
  };
}
