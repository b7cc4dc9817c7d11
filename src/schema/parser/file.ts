import { Edition, FileOptionsSchema } from "@bufbuild/protobuf/wkt";
import type { Budget } from "../budget.ts";
import { quote, type SchemaFile } from "../schema-file.ts";
import { parseDefinition } from "./messages.ts";
import { parseOptionStatement } from "./options.ts";
import { Parser } from "./parser.ts";
import { parseService } from "./services.ts";

const SYNTAXES = new Map([
  ["proto2", Edition.EDITION_PROTO2],
  ["proto3", Edition.EDITION_PROTO3],
]);
const EDITIONS = new Map([
  ["2023", Edition.EDITION_2023],
  ["2024", Edition.EDITION_2024],
  ["2026", Edition.EDITION_2026],
  ["UNSTABLE", Edition.EDITION_UNSTABLE],
]);

/** Parses one .proto file. Names stay as written and options stay pending until the file is linked. */
export function parseProto(path: string, text: string, budget: Budget): SchemaFile {
  budget.spendBytes(text.length, path);
  const parser = new Parser(path, text, budget);
  const { file, source } = parser;
  file.name = path;
  if (parser.at("syntax") || parser.at("edition")) parseSyntax(parser);
  while (parser.kind !== "end") {
    if (parser.accept(";") || parseDefinition(parser, file, file.messageType)) continue;
    if (parser.accept("import")) parseImport(parser);
    else if (parser.at("package")) parsePackage(parser);
    else if (parser.accept("option")) parseOptionStatement(parser, file, FileOptionsSchema);
    else if (parser.accept("service")) file.service.push(parseService(parser));
    else if (parser.at("syntax") || parser.at("edition")) parser.fail(`"${parser.token}" must be the first statement.`);
    else parser.expected('a declaration such as "message"');
  }
  return { proto: file, path, source };
}

function parseSyntax(parser: Parser): void {
  const keyword = parser.next();
  const known = keyword === "syntax" ? SYNTAXES : EDITIONS;
  parser.expect("=");
  const { start, file } = parser;
  const name = parser.string(`the ${keyword} in quotes`);
  parser.edition =
    known.get(name) ?? parser.fail(`Unknown ${keyword} ${quote(name)}. Known: ${[...known.keys()].join(", ")}.`, start);
  parser.expect(";");
  file.syntax = parser.usesEditions ? "editions" : name;
  if (parser.usesEditions) file.edition = parser.edition;
}

function parsePackage(parser: Parser): void {
  const { file } = parser;
  if (file.package) parser.fail("The file already has a package.");
  parser.next();
  parser.declare(file, { name: parser.start });
  if (parser.at(".")) parser.expected("a package name");
  file.package = parser.dottedName("a package name");
  parser.expect(";");
}

function parseImport(parser: Parser): void {
  const { file, source } = parser;
  const since2024 = parser.edition >= Edition.EDITION_2024;
  if (parser.at("option") && !since2024) parser.fail('"import option" needs edition 2024.');
  if (parser.at("weak") && since2024) parser.fail('Edition 2024 has no "import weak". Use "import option".');
  const list = parser.accept("option") ? file.optionDependency : file.dependency;
  if (list === file.dependency) {
    if (parser.accept("public")) file.publicDependency.push(list.length);
    else if (parser.accept("weak")) file.weakDependency.push(list.length);
  }
  const { start } = parser;
  const name = parser.string("a file name in quotes");
  if (source.imports.has(name)) parser.fail(`${quote(name)} is imported twice.`, start);
  parser.count();
  source.imports.set(name, start);
  list.push(name);
  parser.expect(";");
}
