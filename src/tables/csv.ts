/** CSV as a table. Every column is text, since no start of a file shows that `007` will never follow `7`. */
import type { DataType } from "../columns/types.ts";
import { ColumnBuilder } from "./column-builder.ts";
import { type CsvHeader, readHeader } from "./csv-header.ts";
import { type CsvScanner, passSpaces, Quoting } from "./csv-scanner.ts";
import { type RowSource, SPACE, Step, TextInput } from "./text-input.ts";
import type { TableBatch, TableOpener } from "./types.ts";

const TEXT: DataType = { kind: "string", validated: false };
/** A bad row takes a cell in each column, however short it is. */
const MAX_BATCH_CELLS = 2 ** 22;
/** How MySQL and others export a null. Neither is a message in base64 or hex. */
const NULLS = ["\\N", "NULL"].map((text) => new TextEncoder().encode(text));

export const openCsv: TableOpener = async ({ bytes }, { batchBytes, column, fields: earlier = [] }) => {
  const input = await TextInput.open(bytes);
  const header = await readHeader(input, column);
  const cellOf = new Map(header.names.flatMap((name, cell) => (name === null ? [] : [[name, cell] as const])));
  const isReordered = earlier.length === cellOf.size && earlier.every(({ name }) => cellOf.has(name));
  const names = isReordered ? earlier.map(({ name }) => name) : [...cellOf.keys()];
  return {
    fields: names.map((name) => ({ name, type: TEXT, nullable: true })),
    async *batches(columns): AsyncGenerator<TableBatch> {
      const cells = columns.map((index) => cellOf.get(names[index]) as number);
      const source = new CsvRows(input, header, cells, column === undefined ? -1 : header.names.indexOf(column));
      for (;;) {
        const rows = await input.readRows(source, batchBytes);
        if (rows.numRows === 0) return;
        yield { ...rows, columns: source.builders.map((builder) => builder.finish()) };
      }
    },
  };
};

class CsvRows implements RowSource {
  readonly builders: readonly ColumnBuilder[];
  private readonly input: TextInput;
  private readonly scanner: CsvScanner;
  private readonly width: number;
  /** The cell that each builder takes. */
  private readonly cells: readonly number[];
  private readonly blobCell: number;
  /** The cells that belong to no column. */
  private readonly gaps: readonly number[];
  /** The offset that a broken quote ran to. Up to there quotes are read strictly, so that no other runs as far. */
  private doubted = 0;

  constructor(input: TextInput, { scanner, names }: CsvHeader, cells: readonly number[], blobCell: number) {
    this.builders = cells.map(() => new ColumnBuilder(TEXT));
    this.input = input;
    this.scanner = scanner;
    this.width = names.length;
    this.cells = cells;
    this.blobCell = blobCell;
    this.gaps = names.flatMap((name, cell) => (name === null ? [cell] : []));
  }

  isFull(): boolean {
    return this.input.numRows * this.cells.length >= MAX_BATCH_CELLS;
  }

  step(): Step {
    const { input, scanner } = this;
    const { data, at, end, offset } = input;
    if (at === end) return input.ended ? Step.END : Step.MORE;
    const next = scanner.scan(data, at, end, offset + at < this.doubted);
    // A line end has up to three bytes.
    if (scanner.reached + 3 > end && !input.ended) return Step.MORE;
    if (scanner.problem !== null) this.doubted = Math.max(this.doubted, offset + scanner.reached);
    else if (scanner.filled === 0 && this.width > 1) {
      input.at = next;
      input.line++;
      return Step.NEXT;
    }
    const problem = scanner.problem ?? this.misfit(data);
    if (problem === null) {
      this.addCells(data);
      input.takeRow(next, scanner.lineEnds);
    } else {
      for (const builder of this.builders) builder.addNull();
      input.takeBadRow(next, scanner.lineEnds, problem);
    }
    return Step.NEXT;
  }

  private misfit(data: Uint8Array): string | null {
    const { scanner, width } = this;
    const { count, filled, starts, ends, lineEnds } = scanner;
    if (count < width || (filled > width && !this.isBlankFrom(width))) {
      const row = lineEnds > 1 ? `The row, whose quotes span ${lineEnds} lines,` : "The row";
      return `${row} has ${count} ${count === 1 ? "cell" : "cells"}, but the header has ${width}.`;
    }
    for (const cell of this.gaps) {
      if (passSpaces(data, starts[cell], ends[cell]) < ends[cell])
        return `Cell ${cell + 1} has a value, but its column has no name.`;
    }
    return null;
  }

  /** Where all cells are quoted, so are the empty ones after the last column. */
  private isBlankFrom(first: number): boolean {
    const { filled, starts, ends } = this.scanner;
    for (let cell = first; cell < filled; cell++)
      if (cell >= starts.length - 1 || starts[cell] < ends[cell]) return false;
    return true;
  }

  private addCells(data: Uint8Array): void {
    const { scanner, cells, builders } = this;
    const { starts, ends, quoting } = scanner;
    for (let index = 0; index < cells.length; index++) {
      const cell = cells[index];
      const builder = builders[index];
      const isNull = cell === this.blobCell && this.trimBlob(data, cell);
      if (isNull || (starts[cell] === ends[cell] && quoting[cell] === Quoting.NONE)) builder.addNull();
      else {
        scanner.copy(data, cell, builder.values);
        builder.add();
      }
    }
  }

  /** Drops the spaces around it, and says whether it spells a null. */
  private trimBlob(data: Uint8Array, cell: number): boolean {
    const { starts, ends } = this.scanner;
    const start = passSpaces(data, starts[cell], ends[cell]);
    starts[cell] = start;
    while (ends[cell] > start && data[ends[cell] - 1] === SPACE) ends[cell]--;
    return ends[cell] - start <= 4 && spellsNull(data, start, ends[cell]);
  }
}

function spellsNull(data: Uint8Array, start: number, end: number): boolean {
  return NULLS.some((word) => word.length === end - start && word.every((byte, at) => data[start + at] === byte));
}
