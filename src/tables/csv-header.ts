/** Finds the separator and the header of a CSV file, below any title or comments. */
import { bytesToText } from "../columns/text.ts";
import { MAX_COLUMNS, MAX_NAME_LENGTH } from "../limits.ts";
import { CsvScanner, NO_SEPARATOR } from "./csv-scanner.ts";
import { SEPARATORS } from "./sniff.ts";
import { passLineEnd, SPACE, type TextInput } from "./text-input.ts";

/** The header must end within so many bytes, and so many rows that are not blank. */
const SAMPLE_BYTES = 2 ** 20;
const SAMPLE_ROWS = 200;
const SEPARATOR_LINE = /^"?sep=([^"\r\n])"?[,;\t]*(?=[\r\n])/i;
const NUMBER = /^[+-]?[\d.,]+$/;

export interface CsvHeader {
  readonly scanner: CsvScanner;
  /** By cell. Null where a column has neither a name nor values, as beside a table in a spreadsheet. */
  readonly names: readonly (string | null)[];
}

interface Row {
  /** Trimmed, and cut if they are long. */
  readonly cells: readonly string[];
  /** How many there are up to the last that holds something. */
  readonly filled: number;
  /** Whether a space follows each separator. */
  readonly isSpaced: boolean;
  /** Where the next row starts, and on which line. */
  readonly next: number;
  readonly nextLine: number;
}

interface Candidate {
  readonly separator: number;
  readonly header: Row;
  readonly below: readonly Row[];
  /** The share of the rows below that have its number of cells. */
  readonly fit: number;
}

/** Moves the input past the header. */
export async function readHeader(input: TextInput, column: string | undefined): Promise<CsvHeader> {
  await input.fill(SAMPLE_BYTES + 1);
  const end = Math.min(input.end, input.at + SAMPLE_BYTES);
  const tables = readSeparators(input).map((separator) => ({ separator, rows: sampleRows(input, end, separator) }));
  const choose = (isHeader: (row: Row) => boolean): Candidate | undefined =>
    best(
      input,
      tables.flatMap(({ separator, rows }) => findHeader(separator, rows, isHeader) ?? []),
    );
  const hasColumn = (row: Row): boolean => namesOf(row, column).includes(column as string);
  const chosen =
    (column === undefined ? undefined : (choose((row) => hasColumn(row) && !isComment(row)) ?? choose(hasColumn))) ??
    choose((row) => !isComment(row)) ??
    choose(() => true);
  if (!chosen) {
    const where = end < input.end ? ` in its first ${SAMPLE_BYTES / 2 ** 20} MiB` : "";
    throw input.error("data", `The CSV file has no line of column names${where}.`);
  }
  const { header, separator } = chosen;
  const line = header.nextLine - 1;
  if (header.cells.length > MAX_COLUMNS) throw input.error("limit", `There are over ${MAX_COLUMNS} columns.`, line);
  if (namesOf(header, column).filter((name) => name === column).length > 1) {
    throw input.error("data", `Several columns are called ${JSON.stringify(column)}. Rename all but one.`, line);
  }
  input.at = header.next;
  input.line = header.nextLine;
  const scanner = new CsvScanner(header.cells.length > 1 ? separator : NO_SEPARATOR);
  scanner.skipsSpace = header.isSpaced;
  return { scanner, names: columnNames(chosen, column) };
}

/** The one that Excel's first line names, or all that are usual. */
function readSeparators(input: TextInput): number[] {
  const named = SEPARATOR_LINE.exec(bytesToText(input.data.subarray(input.at, Math.min(input.end, input.at + 256))));
  if (!named) return SEPARATORS.map((separator) => separator.charCodeAt(0));
  const separator = named[1].charCodeAt(0);
  if (separator === SPACE || separator > 0x7f) {
    throw input.error("data", `Cells cannot be separated by ${JSON.stringify(named[1])}.`, 1);
  }
  input.at = passLineEnd(input.data, input.at + named[0].length, input.end);
  input.line++;
  return [separator];
}

/** The first rows that are whole, sound and not blank. */
function sampleRows({ data, at, line, end: held }: TextInput, end: number, separator: number): Row[] {
  const scanner = new CsvScanner(separator);
  const rows: Row[] = [];
  for (let next = at, nextLine = line, doubted = 0; next < end && rows.length < SAMPLE_ROWS; ) {
    next = scanner.scan(data, next, end, next < doubted);
    nextLine += scanner.lineEnds;
    if (end < held && next + 2 > end) break;
    if (scanner.problem) doubted = Math.max(doubted, scanner.reached);
    if (scanner.problem || scanner.filled === 0) continue;
    const length = Math.min(scanner.count, MAX_COLUMNS + 1);
    const cells = Array.from({ length }, (_, cell) => scanner.text(data, cell, MAX_NAME_LENGTH));
    const isSpaced = cells.every(
      (_, cell) => cell === 0 || data[data.indexOf(separator, scanner.ends[cell - 1]) + 1] === SPACE,
    );
    const filled = cells.findLastIndex(Boolean) + 1;
    if (filled > 0) rows.push({ cells, filled, isSpaced, next, nextLine });
  }
  return rows;
}

/** The first row that most of those below agree with, or else the first. A title has fewer cells than they. */
function findHeader(separator: number, rows: readonly Row[], isHeader: (row: Row) => boolean): Candidate | undefined {
  let first: Candidate | undefined;
  for (const [index, header] of rows.entries()) {
    if (!isHeader(header) || (first && header.cells.some((cell) => NUMBER.test(cell)))) continue;
    const below = rows.slice(index + 1);
    const fitting = below.filter((row) => row.cells.length >= header.filled && row.filled <= header.cells.length);
    const candidate = {
      separator,
      header,
      below,
      fit: below.length > 0 ? fitting.length / below.length : Number(!first),
    };
    if (isTable(candidate) && !isPaddedTitle(header, below[0])) return candidate;
    first ??= candidate;
  }
  return first;
}

function isTable({ header, fit }: Candidate): boolean {
  return header.filled > 1 && fit >= 0.5;
}

/** A spreadsheet pads a line such as `Exported,today` with separators. It is told by a longer line of names below. */
function isPaddedTitle(row: Row, next: Row | undefined): boolean {
  if (!next || next.filled <= row.filled) return false;
  return next.cells.slice(0, next.filled).every((cell) => /^\p{L}[\p{L}\d _.-]{0,30}$/u.test(cell));
}

function best(input: TextInput, candidates: readonly Candidate[]): Candidate | undefined {
  const rank = (a: Candidate, b: Candidate): number =>
    Number(isTable(b)) - Number(isTable(a)) ||
    (isTable(a) ? b.fit - a.fit : a.header.next - b.header.next) ||
    b.header.filled - a.header.filled;
  const [first, second] = candidates.toSorted(rank);
  if (!second || !isTable(second) || rank(first, second) !== 0) return first;
  const [one, other] = [first, second].map(({ separator }) => String.fromCharCode(separator));
  const choice = `${JSON.stringify(one)} or by ${JSON.stringify(other)}`;
  const reason = `The cells could be separated by ${choice}. Say which in a first line, such as sep=${other}`;
  throw input.error("data", reason, first.header.nextLine - 1);
}

function isComment({ cells }: Row): boolean {
  return /^(?:#.|\/\/|-- )/.test(cells[0]);
}

/** NumPy writes its header as a comment, and some databases change the case of the wanted `column`. */
function namesOf({ cells }: Row, column: string | undefined): string[] {
  const names = cells.map((cell, index) => (index === 0 ? cell.replace(/^# +/, "") : cell));
  if (column === undefined || names.includes(column)) return names;
  return names.map((name) => (name.toLowerCase() === column.toLowerCase() ? column : name));
}

function columnNames({ header, below }: Candidate, column: string | undefined): (string | null)[] {
  const written = namesOf(header, column);
  const declared = new Set(written);
  const copies = new Map<string, number>();
  const names = written.map((name, cell) => {
    if (name === "" && !below.some(({ cells }) => cells[cell])) return null;
    const stem = name || `column_${cell + 1}`;
    let copy = copies.get(stem) ?? 0;
    let unique: string;
    do unique = ++copy === 1 ? stem : `${stem}_${copy}`;
    while (unique !== name && declared.has(unique));
    copies.set(stem, copy);
    declared.add(unique);
    return unique;
  });
  return names.slice(0, names.findLastIndex(Boolean) + 1);
}
