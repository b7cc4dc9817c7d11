/** Infers the types of JSON values. Whatever no other type holds exactly is `json`. */
import { utf8Text, VALID_STRING } from "../columns/text.ts";
import type { DataType, Field } from "../columns/types.ts";
import { MAX_COLUMNS } from "../limits.ts";
import type { JsonNumber } from "./json-number.ts";
import { CLOSE_LIST, CLOSE_OBJECT, type JsonScanner, Token } from "./json-scanner.ts";
import { JsonValues } from "./json-values.ts";
import type { TextInput } from "./text-input.ts";

export const SAMPLE_BYTES = 2 ** 23;
/** An object with more keys is a map, whose keys are data. */
const MAX_STRUCT_FIELDS = 256;
/** Deeper values stay as JSON, well within what readers of Arrow and Parquet take. */
const MAX_TYPE_DEPTH = 24;

const JSON_TYPE: DataType = { kind: "json" };
const NUMBER_KINDS = ["int64", "uint64", "float64"] as const;

/** Whether a column of this kind holds the number as it is. An integer's halves are then set. */
export function holdsNumber(kind: (typeof NUMBER_KINDS)[number], number: JsonNumber): boolean {
  if (kind === "float64") return number.fitsDouble();
  return number.toInteger(64, kind === "int64") && !(number.isNegative && number.digits === 0);
}

/** What has been seen in one place. */
class Shape {
  /** A bit for each token but null. */
  tokens = 0;
  /** A bit for each of `NUMBER_KINDS` that holds all its numbers. */
  numberKinds = 7;
  hasFraction = false;
  isOpaque = false;
  item: Shape | null = null;
  readonly members = new Map<string, Shape>();
}

class Inference {
  readonly root = new Shape();
  #shapes = 0;

  add(shape: Shape, scanner: JsonScanner, depth: number): void {
    const token = scanner.token();
    if (token !== Token.NULL) shape.tokens |= 1 << token;
    if (token >= Token.LIST && depth === MAX_TYPE_DEPTH) shape.isOpaque = true;
    if (shape.isOpaque) scanner.skip();
    else if (token === Token.OBJECT) this.#addMembers(shape, scanner, depth);
    else if (token === Token.LIST) {
      shape.item ??= new Shape();
      for (let more = scanner.open(CLOSE_LIST); more; more = scanner.next(CLOSE_LIST))
        this.add(shape.item, scanner, depth + 1);
    } else if (token === Token.NUMBER) {
      const number = scanner.readNumber();
      shape.hasFraction ||= !number.isPlain;
      for (let index = 0; index < NUMBER_KINDS.length; index++) {
        const bit = 1 << index;
        if (shape.numberKinds & bit && !holdsNumber(NUMBER_KINDS[index], number)) shape.numberKinds ^= bit;
      }
    } else scanner.skip();
  }

  #addMembers(shape: Shape, scanner: JsonScanner, depth: number): void {
    const { members } = shape;
    for (let more = scanner.open(CLOSE_OBJECT); more; more = scanner.next(CLOSE_OBJECT)) {
      scanner.key();
      const name = utf8Text(scanner.textBytes());
      let member = members.get(name);
      const hasRoom =
        depth === 0 ? members.size <= MAX_COLUMNS : members.size < MAX_STRUCT_FIELDS && this.#shapes < MAX_COLUMNS;
      if (!member && hasRoom) {
        member = new Shape();
        members.set(name, member);
        this.#shapes++;
      }
      if (member) this.add(member, scanner, depth + 1);
      else {
        shape.isOpaque = true;
        scanner.skip();
      }
    }
  }
}

/** The columns of the objects at the start of the input, which stay unread. `column` is text if it can be. */
export async function inferFields(input: TextInput, column: string | undefined): Promise<Field[]> {
  const inference = new Inference();
  const read = (scanner: JsonScanner): void => {
    const { at, lineEnds } = scanner;
    const isObject = scanner.token() === Token.OBJECT;
    // A broken line must leave no trace in the types.
    scanner.skip();
    if (!isObject) return;
    scanner.at = at;
    scanner.lineEnds = lineEnds;
    inference.add(inference.root, scanner, 0);
  };
  const sink = {
    read,
    truncate: (): void => {},
    addBad: (): void => {},
    isFull: (): boolean => input.numRows >= 2 ** 18,
  };
  const { numRows, bad, lines } = await input.peekRows(new JsonValues(input, sink), SAMPLE_BYTES);
  const { members, tokens } = inference.root;
  if (members.size > MAX_COLUMNS) throw input.error("limit", `The objects have over ${MAX_COLUMNS} different keys.`);
  if (numRows > 0 && tokens === 0) {
    throw input.error("data", bad[0]?.reason ?? "The rows of a table must be JSON objects.", lines[bad[0]?.row ?? 0]);
  }
  return Array.from(members, ([name, shape]) => {
    const isBlob = name === column && (shape.tokens === 0 || shape.tokens & (1 << Token.STRING));
    return { name, type: isBlob ? VALID_STRING : typeOf(shape), nullable: true };
  });
}

function typeOf(shape: Shape): DataType {
  if (shape.isOpaque) return JSON_TYPE;
  switch (shape.tokens) {
    case 1 << Token.BOOL:
      return { kind: "bool" };
    case 1 << Token.STRING:
      return VALID_STRING;
    case 1 << Token.NUMBER: {
      const kinds = NUMBER_KINDS.filter((_, index) => shape.numberKinds & (1 << index));
      const kind = kinds.at(shape.hasFraction ? -1 : 0);
      return kind ? { kind } : JSON_TYPE;
    }
    case 1 << Token.LIST:
      return { kind: "list", item: { name: "item", type: typeOf(shape.item as Shape), nullable: true } };
    case 1 << Token.OBJECT: {
      const fields = Array.from(shape.members, ([name, member]) => ({ name, type: typeOf(member), nullable: true }));
      return fields.length > 0 ? { kind: "struct", fields } : JSON_TYPE;
    }
    default:
      return JSON_TYPE;
  }
}
