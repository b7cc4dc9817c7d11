/** JSON objects as the rows of a table. */
import { showText, VALID_STRING } from "../columns/text.ts";
import { childFields, type Field } from "../columns/types.ts";
import type { WireWriter } from "../wire/writer.ts";
import { ColumnBuilder } from "./column-builder.ts";
import { JsonNames } from "./json-names.ts";
import { CLOSE_LIST, CLOSE_OBJECT, JsonFault, type JsonScanner, Token } from "./json-scanner.ts";
import { JsonValues, type ValueSink } from "./json-values.ts";
import { holdsNumber, inferFields } from "./jsonl-types.ts";
import { QUOTE, SPACE, TextInput } from "./text-input.ts";
import type { TableBatch, TableOpener } from "./types.ts";

/** A key that is left out still takes a cell. A batch ends after so many of those, and one row may have 16 times more. */
const MAX_BATCH_NULLS = 2 ** 22;
/** Rows that each have their own keys cost rows times columns, so the input's size bounds the cells that it leaves out. */
const MAX_NULLS_PER_BYTE = 100;
const FREE_NULLS = 2 ** 24;
const TOO_SPARSE =
  `The objects leave out over ${MAX_NULLS_PER_BYTE} values for each byte of the input, which is the limit. ` +
  "Select fewer columns, or put the keys that vary in an object of their own.";
const BACKSLASH = 0x5c;

/** The token that each kind of column takes, and what its values are called. */
const KINDS: Readonly<Record<string, readonly [Token, string]>> = {
  bool: [Token.BOOL, "true or false"],
  int64: [Token.NUMBER, "64-bit integers"],
  uint64: [Token.NUMBER, "unsigned 64-bit integers"],
  float64: [Token.NUMBER, "doubles"],
  string: [Token.STRING, "strings"],
  list: [Token.LIST, "arrays"],
  struct: [Token.OBJECT, "objects"],
  json: [Token.OTHER, "JSON"],
};

export const openJsonl: TableOpener = async ({ bytes }, { batchBytes, column, fields: earlier }) => {
  const input = await TextInput.open(bytes);
  const fields = earlier?.every(isInferable) ? [...earlier] : await inferFields(input, column);
  const lacksColumn = column !== undefined && !fields.some(({ name }) => name === column);
  if (lacksColumn && (earlier || fields.length === 0))
    fields.push({ name: column, type: VALID_STRING, nullable: true });
  return {
    fields,
    async *batches(columns): AsyncGenerator<TableBatch> {
      const sink = new JsonRows(fields, new Set(columns));
      const source = new JsonValues(input, sink);
      for (let nulls = 0; ; ) {
        const rows = await input.readRows(source, batchBytes);
        if (rows.numRows === 0) return;
        nulls += sink.nulls;
        if (nulls > Math.max(FREE_NULLS, MAX_NULLS_PER_BYTE * (input.offset + input.at)))
          throw input.error("limit", TOO_SPARSE);
        const built = sink.root.members.map(({ builder }) => builder?.finish());
        sink.nulls = 0;
        yield { ...rows, columns: columns.flatMap((index) => built[index] ?? []) };
      }
    },
  };
};

function isInferable({ type, nullable }: Field): boolean {
  return nullable && type.kind in KINDS && childFields(type).every(isInferable);
}

/** A column, or a part of one. */
class Place {
  readonly path: string;
  readonly kind: string;
  readonly token: Token;
  /** Null if the column is not wanted. */
  readonly builder: ColumnBuilder | null;
  /** Of an object, or the item of an array. */
  readonly members: readonly Place[];
  /** The members that have a builder. The others must cost a row nothing unless it has them. */
  readonly wanted: readonly Place[];
  readonly names: JsonNames<Place>;
  /** How many cells a null takes. */
  readonly cells: number;
  /** The number of the last object that had it. */
  seenIn = 0;

  constructor(
    path: string,
    kind: string,
    builder: ColumnBuilder | null,
    members: readonly (readonly [string, Place])[],
  ) {
    this.path = path;
    this.kind = kind;
    this.token = KINDS[kind][0];
    this.builder = builder;
    this.members = members.map(([, place]) => place);
    this.wanted = this.members.filter(({ builder }) => builder !== null);
    this.names = new JsonNames(members);
    this.cells = kind === "struct" ? this.members.reduce((sum, { cells }) => sum + cells, 1) : 1;
  }
}

function placeOf(path: string, { type }: Field, builder: ColumnBuilder | null): Place {
  const members = (builder ? childFields(type) : []).map((field, index) => {
    const inner = type.kind === "list" ? path : `${path}.${field.name}`;
    return [field.name, placeOf(inner, field, (builder as ColumnBuilder).children[index])] as const;
  });
  return new Place(path, type.kind, builder, members);
}

class JsonRows implements ValueSink {
  readonly root: Place;
  /** In this batch. */
  nulls = 0;
  private nullsBeforeRow = 0;
  private objects = 0;

  constructor(fields: readonly Field[], wanted: ReadonlySet<number>) {
    const members = fields.map((field, index) => {
      return [
        field.name,
        placeOf(field.name, field, wanted.has(index) ? new ColumnBuilder(field.type) : null),
      ] as const;
    });
    this.root = new Place("", "struct", null, members);
  }

  read(scanner: JsonScanner): void {
    this.nullsBeforeRow = this.nulls;
    if (scanner.token() !== Token.OBJECT) throw new JsonFault(`The row is ${scanner.show(scanner.at)}, not an object.`);
    this.object(scanner, this.root);
  }

  truncate(rows: number): void {
    this.nulls = this.nullsBeforeRow;
    for (const { builder } of this.root.wanted) builder?.truncate(rows);
  }

  addBad(): void {
    for (const member of this.root.wanted) this.addNull(member);
  }

  isFull(): boolean {
    return this.nulls >= MAX_BATCH_NULLS;
  }

  private object(scanner: JsonScanner, { path, members, wanted, names }: Place): void {
    const object = ++this.objects;
    let count = 0;
    for (let more = scanner.open(CLOSE_OBJECT); more; more = scanner.next(CLOSE_OBJECT)) {
      scanner.key();
      const member = names.find(scanner);
      if (member === undefined) {
        if (scanner.token() !== Token.NULL) throw newKey(scanner, path);
        scanner.null();
        continue;
      }
      if (member.seenIn === object) throw new JsonFault(`The key ${JSON.stringify(member.path)} is given twice.`);
      member.seenIn = object;
      count++;
      this.value(scanner, member);
    }
    if (count < members.length) for (const member of wanted) if (member.seenIn !== object) this.addNull(member);
    if (this.nulls - this.nullsBeforeRow > 16 * MAX_BATCH_NULLS) {
      throw new JsonFault(`The objects of the row leave out over ${16 * MAX_BATCH_NULLS} values, which is the limit.`);
    }
  }

  private value(scanner: JsonScanner, place: Place): void {
    const { builder, kind } = place;
    const token = scanner.token();
    const start = scanner.at;
    if (builder === null || token === Token.NULL) {
      scanner.skip();
      this.addNull(place);
      return;
    }
    const { values } = builder;
    if (place.token === Token.OTHER) {
      scanner.skip();
      copyCompact(scanner.bytes, start, scanner.at, values);
    } else if (token !== place.token) throw misfit(scanner, place, start);
    else if (token === Token.STRING) {
      scanner.string();
      values.raw(scanner.text, scanner.textStart, scanner.textEnd);
    } else if (token === Token.NUMBER) {
      const number = scanner.readNumber();
      if (!holdsNumber(kind as "int64" | "uint64" | "float64", number)) throw misfit(scanner, place, start);
      if (kind === "float64") values.double(number.toDouble());
      else values.fixed32(number.low).fixed32(number.high);
    } else if (token === Token.BOOL) values.varint(Number(scanner.bool()));
    else if (token === Token.OBJECT) this.object(scanner, place);
    else
      for (let more = scanner.open(CLOSE_LIST); more; more = scanner.next(CLOSE_LIST))
        this.value(scanner, place.members[0]);
    builder.add();
  }

  private addNull({ builder, cells }: Place): void {
    if (builder === null) return;
    builder.addNull();
    this.nulls += cells;
  }
}

function misfit(scanner: JsonScanner, { path, kind }: Place, start: number): JsonFault {
  const column = `The column ${JSON.stringify(path)} holds ${KINDS[kind][1]}, going by the first rows`;
  return new JsonFault(`${column}, and cannot hold ${scanner.show(start)}.`);
}

function newKey(scanner: JsonScanner, path: string): JsonFault {
  const key = `The key ${showText(scanner.textBytes())}${path && ` of ${JSON.stringify(path)}`}`;
  return new JsonFault(`${key} has no column, since the first rows lack it.`);
}

/** Sound JSON with no white space, and with DEL and U+0080 to U+009F escaped, as in all JSON that is written. */
function copyCompact(bytes: Uint8Array, start: number, end: number, out: WireWriter): void {
  let from = start;
  let isInString = false;
  for (let at = start; at < end; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) isInString = !isInString;
    else if (byte === BACKSLASH) at++;
    else if (byte <= SPACE && !isInString) {
      out.raw(bytes, from, at);
      from = at + 1;
    } else if (byte === 0x7f || (byte === 0xc2 && bytes[at + 1] < 0xa0)) {
      out.raw(bytes, from, at);
      if (byte === 0xc2) at++;
      out.raw(CONTROL_ESCAPES[bytes[at] - 0x7f]);
      from = at + 1;
    }
  }
  out.raw(bytes, from, end);
}

const CONTROL_ESCAPES = Array.from({ length: 33 }, (_, index) =>
  new TextEncoder().encode(`\\u00${(0x7f + index).toString(16)}`),
);
