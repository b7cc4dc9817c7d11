import { create } from "@bufbuild/protobuf";
import {
  type DescriptorProto,
  Edition,
  type FileDescriptorProto,
  FileDescriptorProtoSchema,
} from "@bufbuild/protobuf/wkt";
import { concatBytes } from "../../bytes.ts";
import type { Budget } from "../budget.ts";
import { unescapeBytes } from "../escapes.ts";
import { type Offsets, type ProtoText, quote } from "../schema-file.ts";
import { Lexer } from "./lexer.ts";

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** The state of one file's parse, and the small pieces of grammar that all declarations share. */
export class Parser extends Lexer {
  readonly file: FileDescriptorProto = create(FileDescriptorProtoSchema);
  readonly source: ProtoText;
  edition: Edition = Edition.EDITION_PROTO2;
  /** The messages that are open, outermost first. */
  readonly scopes: DescriptorProto[] = [];
  readonly #budget: Budget;

  constructor(path: string, text: string, budget: Budget) {
    super(path, text);
    this.source = { text, offsets: new Map(), imports: new Map(), options: [] };
    this.#budget = budget;
  }

  get usesEditions(): boolean {
    return this.edition >= Edition.EDITION_2023;
  }

  /** Counts one declaration towards the schema's limit. */
  count(): void {
    this.#budget.spendDeclaration(this.path);
  }

  /** Records the position of a declaration, for later errors. */
  declare<T extends object>(declaration: T, offsets: Offsets): T {
    this.count();
    this.source.offsets.set(declaration, offsets);
    return declaration;
  }

  at(token: string): boolean {
    return this.token === token;
  }

  accept(token: string): boolean {
    if (this.token !== token) return false;
    this.next();
    return true;
  }

  expect(token: string): void {
    if (!this.accept(token)) this.expected(`"${token}"`);
  }

  expected(what: string): never {
    this.fail(`Expected ${what}, found ${this.kind === "end" ? "the end of the file" : quote(this.token)}.`);
  }

  /** Reads `{ ... }`, calling `statement` at the start of each statement in it. */
  block(statement: () => void): void {
    this.expect("{");
    while (!this.accept("}")) {
      if (this.kind === "end") this.expected('"}"');
      if (!this.accept(";")) statement();
    }
  }

  identifier(what: string): string {
    return this.kind === "identifier" ? this.next() : this.expected(what);
  }

  /** A name such as `a.b.C` or `.a.b.C`. */
  dottedName(what: string): string {
    let name = this.at(".") ? "" : this.identifier(what);
    while (this.accept(".")) name += `.${this.identifier(what)}`;
    return name;
  }

  /** The current integer token in a spelling that `Number` and `BigInt` read. */
  digits(what: string): string {
    if (this.kind !== "integer") this.expected(what);
    const token = this.next();
    return token.length > 1 && token[0] === "0" && token[1] <= "7" ? `0o${token}` : token;
  }

  int32(what: string, signed: boolean): number {
    const { start } = this;
    const value = signed && this.accept("-") ? 0 - Number(this.digits(what)) : Number(this.digits(what));
    if (value !== (value | 0)) this.fail("This number does not fit in 32 bits.", start);
    return value;
  }

  /** One string literal, or several in a row. */
  bytes(what: string): Uint8Array {
    if (this.kind !== "string") this.expected(what);
    const parts: Uint8Array[] = [];
    while (this.kind === "string") {
      // Invalid UTF-8 became U+FFFD when the file was decoded, so the intended value is lost.
      if (this.token.includes("\ufffd")) this.fail("This string is not UTF-8. Save the file as UTF-8, or use escapes.");
      parts.push(unescapeBytes(this.token.slice(1, -1)) ?? this.fail("This string has an invalid escape."));
      this.next();
    }
    return concatBytes(parts);
  }

  string(what: string): string {
    return decoder.decode(this.bytes(what));
  }
}
