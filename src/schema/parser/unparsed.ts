import { create } from "@bufbuild/protobuf";
import { FileDescriptorProtoSchema } from "@bufbuild/protobuf/wkt";
import type { WirecolError } from "../../errors.ts";
import type { SchemaFile } from "../schema-file.ts";

const PACKAGE = /^[ \t]*package[ \t]+([\w.]+)/m;
/** One that is indented is most likely nested. */
const MESSAGE = /(?:^|;[ \t]?)(?:export |local )?message[ \t]+(\w+)/gm;

/** Stands for a file that does not parse. It has the messages that it seems to declare, so that choosing one gives the error. */
export function unparsedFile(path: string, text: string, error: WirecolError): SchemaFile {
  const messageType = Array.from(new Set(Array.from(text.matchAll(MESSAGE), ([, name]) => name)), (name) => ({ name }));
  const proto = create(FileDescriptorProtoSchema, { name: path, package: PACKAGE.exec(text)?.[1], messageType });
  return { proto, path, error };
}
