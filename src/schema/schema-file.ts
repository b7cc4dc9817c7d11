import type { DescMessage, Message } from "@bufbuild/protobuf";
import type { DescriptorProto, FileDescriptorProto } from "@bufbuild/protobuf/wkt";
import { type ErrorKind, type ErrorPlace, WirecolError } from "../errors.ts";

/** One file of a schema before linking, from text or from a descriptor. */
export interface SchemaFile {
  readonly proto: FileDescriptorProto;
  /** The file that errors name: the .proto file, or the descriptor set that held it. */
  readonly path?: string;
  /** Present when the file was parsed from text. */
  readonly source?: ProtoText;
  /** Whether it was merely found in a folder. An error in such a file counts only for the messages that need it. */
  isIncidental?: boolean;
  /** The error for which an incidental file is left out. */
  readonly error?: WirecolError;
  /** The folders in which its missing imports were sought. */
  searched?: readonly string[];
}

/** A part of a declaration in a file. */
export interface Site {
  readonly file: SchemaFile;
  readonly declaration: object;
  readonly part: keyof Offsets;
}

export interface ProtoText {
  readonly text: string;
  /** Where each descriptor proto was declared. */
  readonly offsets: Map<object, Offsets>;
  /** Where each import stands, by its name in the descriptor. */
  readonly imports: Map<string, number>;
  readonly options: PendingOption[];
}

/** Where the parts of a declaration start in the text. */
export interface Offsets {
  readonly name: number;
  readonly type?: number;
  readonly number?: number;
  readonly extendee?: number;
  readonly output?: number;
  default?: number;
}

/** An option as written. It is interpreted once the types are known. */
export interface PendingOption {
  /** The options message of the declaration, and the type of that message. */
  readonly target: Message;
  readonly type: DescMessage;
  /** The message in which the declaration stands. */
  readonly scope: DescriptorProto | undefined;
  /** The parts of the name; an extension keeps its parentheses. */
  readonly name: string[];
  /** The value, in text format. */
  readonly value: string;
  readonly offset: number;
}

export function placeInText(file: string | undefined, text: string, offset: number): ErrorPlace {
  const lineEnd = /\r\n?|\n/g;
  let line = 1;
  let lineStart = text.startsWith("\ufeff") ? 1 : 0;
  while (lineEnd.test(text) && lineEnd.lastIndex <= offset) {
    line++;
    lineStart = lineEnd.lastIndex;
  }
  return { file, line, column: offset - lineStart + 1 };
}

/** The place of an offset in the file's text; with no text, the file as a whole. */
export function placeAt({ path, source, proto }: SchemaFile, offset: number | undefined): ErrorPlace {
  if (source) return placeInText(path, source.text, offset ?? 0);
  return { file: path ? `${path} (${proto.name})` : proto.name };
}

export function placeOf({ file, declaration, part }: Site): ErrorPlace {
  const offsets = file.source?.offsets.get(declaration);
  return placeAt(file, offsets?.[part] ?? offsets?.name);
}

export function errorAt(
  file: SchemaFile,
  offset: number | undefined,
  reason: string,
  kind: ErrorKind = "schema",
): WirecolError {
  return new WirecolError(kind, reason, placeAt(file, offset));
}

/** An error at a part of a declaration. */
export function errorIn(
  file: SchemaFile,
  declaration: object,
  part: keyof Offsets,
  reason: string,
  kind: ErrorKind = "schema",
): WirecolError {
  return new WirecolError(kind, reason, placeOf({ file, declaration, part }));
}

/** Text from a schema, made safe and short enough for an error message. */
export function quote(text: string): string {
  return JSON.stringify(text.length > 200 ? `${text.slice(0, 200)}...` : text);
}
