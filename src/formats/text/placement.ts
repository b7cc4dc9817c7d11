/** What is the same for a field in every batch: the punctuation around its values. */

import { concatBytes, viewOf } from "../../bytes.ts";
import { UNQUOTED_KINDS } from "../../columns/text.ts";
import { childFields, type DataType, type Field } from "../../columns/types.ts";
import { storeShortText } from "../../spelling/tables.ts";
import { ESCAPES } from "./escapes.ts";
import { escapeTable, NodeField } from "./memory-map.ts";

/** JSON on its own, or within a quoted CSV cell. */
export interface Dialect {
  readonly quote: string;
  readonly string: "string" | "stringInCell";
  readonly json: "json" | "jsonInCell";
}

export const JSON_TEXT: Dialect = { quote: '"', string: "string", json: "json" };
export const JSON_IN_CELL: Dialect = { quote: '""', string: "stringInCell", json: "jsonInCell" };

export interface Punctuation {
  readonly before: string;
  readonly after: string;
  /** For a null, this replaces `before`, the value and `after`. */
  readonly ifNull: string;
  /** The dialect of the value and of all within it. */
  readonly dialect: Dialect;
  readonly isKey?: boolean;
  /** `RAW_CELL`, `LENIENT_CELL` or `GUARDED_CELL` for a whole CSV cell. */
  readonly cell?: number;
}

/** The JSON brackets of each container. */
const BRACKETS: Partial<Record<DataType["kind"], string>> = { struct: "{}", map: "{}", list: "[]" };

const utf8 = new TextEncoder();
const NO_BYTES = new Uint8Array(0);

/** Where the values of a field stand in the text. It makes its parts when a batch first has a value for them. */
export class Placement {
  readonly isCell: boolean;
  readonly #type: DataType;
  readonly #punctuation: Punctuation;
  #kind: DataType["kind"] | undefined;
  #template: Uint8Array | undefined;
  #members: Members | undefined;
  #elements: readonly Placement[] | undefined;

  constructor(type: DataType, punctuation: Punctuation) {
    this.isCell = punctuation.cell !== undefined;
    this.#type = type;
    this.#punctuation = punctuation;
  }

  /** The node before it is given a column. The kind can change, since unusual times are written as text. */
  template(kind: DataType["kind"]): Uint8Array {
    if (kind !== this.#kind) [this.#kind, this.#template] = [kind, valueTemplate(kind, this.#punctuation)];
    return this.#template as Uint8Array;
  }

  /** Of a struct. */
  get members(): Members {
    this.#members ??= objectMembers(childFields(this.#type), this.#punctuation.dialect);
    return this.#members;
  }

  /** A list's item, or a map's key and value. */
  get elements(): readonly Placement[] {
    this.#elements ??= placeElements(this.#type, this.#punctuation.dialect);
    return this.#elements;
  }
}

/** The members of a struct, or the columns of a row. */
export interface Members {
  readonly placements: readonly Placement[];
  /** The text of a row in which every member is blank: null, or else an empty list or map. */
  readonly blanks: Uint8Array;
  /** Where each member starts in `blanks`, and where the last ends. */
  readonly positions: readonly number[];
}

export function placeMembers(fields: readonly Field[], punctuate: (field: Field) => Punctuation): Members {
  const placements: Placement[] = [];
  const positions = [0];
  const blanks = fields.map((field, index) => {
    const punctuation = punctuate(field);
    const blank = encode(blankText(field, punctuation));
    placements.push(new Placement(field.type, punctuation));
    positions.push(positions[index] + blank.length);
    return blank;
  });
  return { placements, blanks: concatBytes(blanks), positions };
}

/** The members of a JSON object, which are left out where they are null. */
export function objectMembers(fields: readonly Field[], dialect: Dialect): Members {
  return placeMembers(fields, ({ name }) => {
    const before = `${dialect.quote}${ESCAPES[dialect.string](name)}${dialect.quote}:`;
    return { before, after: ",", ifNull: "", dialect };
  });
}

function blankText({ type: { kind }, nullable }: Field, punctuation: Punctuation): string {
  if (nullable || (kind !== "list" && kind !== "map")) return punctuation.ifNull;
  return punctuation.before + delimiters(kind, punctuation).join("") + punctuation.after;
}

function encode(text: string): Uint8Array {
  return text ? utf8.encode(text) : NO_BYTES;
}

function placeElements(type: DataType, dialect: Dialect): Placement[] {
  const element = { before: "", after: ",", ifNull: "null,", dialect };
  if (type.kind !== "map") return [new Placement(childFields(type)[0].type, element)];
  return [
    new Placement(type.key.type, { ...element, after: ":", isKey: true }),
    new Placement(type.value.type, element),
  ];
}

/** A node that has only a prefix and a suffix. */
export function bareTemplate(prefix: string, suffix: string): Uint8Array {
  const text = encode(prefix);
  const node = new Uint8Array(NodeField.prefix + text.length);
  node.set(text, NodeField.prefix);
  viewOf(node).setUint32(NodeField.prefixLength, text.length, true);
  storeShortText(node, NodeField.suffix, suffix);
  return node;
}

function valueTemplate(kind: DataType["kind"], punctuation: Punctuation): Uint8Array {
  const { before, after, ifNull, dialect, cell } = punctuation;
  const [open, close] = delimiters(kind, punctuation);
  const node = bareTemplate(before + open, close + after);
  storeShortText(node, NodeField.ifNull, ifNull);
  storeShortText(node, NodeField.quote, cell === undefined ? dialect.quote : "");
  viewOf(node).setUint32(NodeField.escapes, cell ?? escapeTable(kind === "json" ? dialect.json : dialect.string), true);
  return node;
}

/** What opens and closes every value of a kind. A cell of text quotes itself, and only where it must. */
function delimiters(kind: DataType["kind"], { dialect, isKey, cell }: Punctuation): readonly [string, string] {
  const brackets = BRACKETS[kind];
  if (brackets) return cell === undefined ? [brackets[0], brackets[1]] : [`"${brackets[0]}`, `${brackets[1]}"`];
  const quote = cell === undefined && (isKey || !UNQUOTED_KINDS.has(kind)) ? dialect.quote : "";
  return [quote, quote];
}
