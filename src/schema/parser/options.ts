import { create, type DescMessage, type Message } from "@bufbuild/protobuf";
import type { PendingOption } from "../schema-file.ts";
import type { Parser } from "./parser.ts";

/** A descriptor proto that can have options. */
interface Owner {
  options?: Message;
}

/** Reads what follows the keyword in `option name = value;`. */
export function parseOptionStatement(parser: Parser, owner: Owner, type: DescMessage): PendingOption {
  const option = parseOption(parser, owner, type);
  parser.expect(";");
  return option;
}

/** Reads `[a = 1, b = 2]` if it is there. `parseSpecial` may take an entry that only looks like an option. */
export function parseOptionList(parser: Parser, owner: Owner, type: DescMessage, parseSpecial?: () => boolean): void {
  if (!parser.accept("[")) return;
  do {
    if (!parseSpecial?.()) parseOption(parser, owner, type);
  } while (parser.accept(","));
  parser.expect("]");
}

function parseOption(parser: Parser, owner: Owner, type: DescMessage): PendingOption {
  const offset = parser.start;
  const name: string[] = [];
  do {
    parser.count();
    if (parser.accept("(")) {
      name.push(`(${parser.dottedName("an option name")})`);
      parser.expect(")");
    } else {
      name.push(parser.identifier("an option name"));
    }
  } while (parser.accept("."));
  parser.expect("=");
  const value = parser.at("{") ? parseAggregate(parser) : parseScalar(parser);
  owner.options ??= create(type);
  const option = { target: owner.options, type, scope: parser.scopes.at(-1), name, value, offset };
  parser.source.options.push(option);
  return option;
}

function parseScalar(parser: Parser): string {
  let value = parser.accept("-") ? "-" : "";
  if (parser.kind === "symbol" || parser.kind === "end") parser.expected("an option value");
  if (parser.kind !== "string") return value + parser.next();
  while (parser.kind === "string") value += parser.next();
  return value;
}

/** The text of a `{ ... }` value without its comments, which text format spells differently. */
function parseAggregate(parser: Parser): string {
  let value = "";
  let depth = 0;
  do {
    if (parser.kind === "end") parser.expected('"}"');
    if (parser.at("#")) parser.expected("a field or a value (comments start with //)");
    if (parser.at("{")) depth++;
    else if (parser.at("}")) depth--;
    if (parser.kind !== "symbol" || parser.at("{") || parser.at("<")) parser.count();
    value += parser.start > parser.previousEnd ? ` ${parser.next()}` : parser.next();
  } while (depth > 0);
  return value;
}
