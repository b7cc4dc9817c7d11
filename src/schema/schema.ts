import {
  create,
  createFileRegistry,
  type DescExtension,
  type DescFile,
  type DescMessage,
  type FileRegistry,
  fromBinary,
  toBinary,
} from "@bufbuild/protobuf";
import * as wkt from "@bufbuild/protobuf/wkt";
import { WirecolError } from "../errors.ts";
import { didYouMean } from "../suggest.ts";

const WELL_KNOWN = [
  wkt.file_google_protobuf_any,
  wkt.file_google_protobuf_duration,
  wkt.file_google_protobuf_empty,
  wkt.file_google_protobuf_field_mask,
  wkt.file_google_protobuf_struct,
  wkt.file_google_protobuf_timestamp,
  wkt.file_google_protobuf_wrappers,
  wkt.file_google_protobuf_descriptor,
];

/** A set of linked message types. */
export class Schema {
  /** Every type of the schema, and the well-known ones. */
  readonly registry: FileRegistry;
  readonly #files: wkt.FileDescriptorProto[] = [];

  private constructor(roots: wkt.FileDescriptorProto[]) {
    const byName = new Map([...WELL_KNOWN.map((file) => file.proto), ...roots].map((file) => [file.name, file]));
    const ordered = new Set<wkt.FileDescriptorProto>();
    const visit = (name: string): void => {
      const file = byName.get(name);
      if (!file) throw new WirecolError("schema", `Cannot find ${name}.`);
      if (ordered.has(file)) return;
      file.dependency.forEach(visit);
      ordered.add(file);
    };
    for (const file of roots) visit(file.name);
    this.#files = [...ordered];
    for (const file of WELL_KNOWN) visit(file.proto.name);
    this.registry = createFileRegistry(create(wkt.FileDescriptorSetSchema, { file: [...ordered] }));
  }

  static fromDescriptorSet(sets: Uint8Array | readonly Uint8Array[]): Schema {
    return new Schema([sets].flat().flatMap((bytes) => fromBinary(wkt.FileDescriptorSetSchema, bytes).file));
  }

  static fromDescriptors(...descriptors: (DescFile | DescMessage)[]): Schema {
    const files = new Set(descriptors.map((desc) => (desc.kind === "file" ? desc : desc.file)));
    for (const file of files) for (const dependency of file.dependencies) files.add(dependency);
    return new Schema([...files].map((file) => file.proto));
  }

  message(name: string): DescMessage {
    const exact = this.registry.getMessage(name);
    if (exact) return exact;
    const matches = this.messages().filter((message) => message.typeName.endsWith(`.${name}`));
    if (matches.length === 1) return matches[0];
    const names = this.messages().map((message) => message.typeName);
    throw new WirecolError("argument", `The schema has no single message "${name}".${didYouMean(name, names)}`);
  }

  messages(): DescMessage[] {
    const own = new Set(this.#files);
    return [...this.registry].filter(
      (type): type is DescMessage => type.kind === "message" && own.has(type.file.proto),
    );
  }

  extensionsOf(message: DescMessage): DescExtension[] {
    if (message.proto.extensionRange.length === 0) return [];
    return [...this.registry].filter(
      (type): type is DescExtension => type.kind === "extension" && type.extendee.typeName === message.typeName,
    );
  }

  toDescriptorSet(): Uint8Array {
    return toBinary(wkt.FileDescriptorSetSchema, create(wkt.FileDescriptorSetSchema, { file: this.#files }));
  }
}
