import type { Preview, PreviewColumn } from "../explore/preview.ts";
import { escapeText, paint, type Style } from "./terminal.ts";
import { cell, clip, clipStart, widest, widthOf, wrap } from "./text-layout.ts";
import { countOf, formatCount } from "./units.ts";

/** Text and names are not squeezed below this. Numbers and times are not squeezed at all. */
const SQUEEZED_CELLS = 12;
const UNCUT_TYPES = /^(timestamp|duration|date|bool)$/;
/** A border and two spaces. */
const GAP = 3;
const NULL = "·";
const FOLDED_LINES = 4;
/** Splits a path before its last name, extension or key. */
const LAST_STEP = /^(.+?\.|.+?(?=\[))(\w+|\([\w.]+\)|\[(?:"(?:[^"\\]|\\.)*"|[^\]]*)\])$/;

interface TableColumn {
  readonly source: PreviewColumn;
  /** The path up to its last step, and that step. */
  readonly parent: string;
  readonly name: string;
  readonly cells: readonly (string | undefined)[];
  readonly fullWidth: number;
  width: number;
}

/** The rows in a box no wider than `width`. If not all columns fit: the first ones if `selected`, else the fullest. */
export function tableLines(preview: Preview, width: number, selected: boolean): string[] {
  const all = preview.columns().map((column) => measure(column, preview.rowCount));
  const rows = countOf(preview.rowCount, "row");
  if (all.length === 0) return [preview.rowCount > 0 ? `${rows}, with no values` : rows];
  const columns = fit(all, selected ? all : byInterest(all), width);

  const bar = paint("dim", "│");
  const rule = (left: string, middle: string, right: string): string =>
    paint("dim", left + columns.map((column) => "─".repeat(column.width + 2)).join(middle) + right);
  const line = (textOf: (column: TableColumn) => string | undefined, style?: Style): string => {
    const cells = columns.map((column) => {
      const text = textOf(column);
      return cell(
        text ?? NULL,
        column.width,
        column.source.numeric ? "right" : "left",
        text === undefined ? "dim" : style,
      );
    });
    return `${bar} ${cells.join(` ${bar} `)} ${bar}`;
  };
  const footer =
    columns.length < all.length
      ? `${rows} · ${columns.length} of ${formatCount(all.length)} columns (-x shows all, -f picks)`
      : `${rows} · ${countOf(all.length, "column")}`;
  return [
    rule("┌", "┬", "┐"),
    ...(columns.some(({ parent }) => parent) ? [line(({ parent, width }) => clipStart(parent, width), "dim")] : []),
    line(({ name }) => name, "bold"),
    line(({ source }) => source.type, "dim"),
    rule("├", "┼", "┤"),
    ...Array.from({ length: preview.rowCount }, (_, row) => line(({ cells }) => cells[row])),
    rule("└", "┴", "┘"),
    ...wrap(footer, width).map((text) => paint("dim", text)),
  ];
}

/** Each row as a list of paths and values. Nulls are left out, unless the columns were `selected`. */
export function* expandedLines(preview: Preview, width: number, selected: boolean): Generator<string> {
  const columns = preview.columns().map((column) => ({ ...column, path: escapeText(column.path) }));
  const pathWidth = Math.min(widest(columns.map(({ path }) => path)), Math.floor(width / 2));
  const room = Math.max(width - pathWidth - 2, 2);
  if (preview.rowCount === 0) yield countOf(0, "row");
  for (let row = 0; row < preview.rowCount; row++) {
    yield paint("dim", `── row ${row} `.padEnd(width, "─"));
    for (const { path, cells } of columns) {
      if (cells[row] === undefined && !selected) continue;
      // A path stays whole, to be pasted into -f.
      const ownLine = widthOf(path) > pathWidth;
      if (ownLine) yield paint("bold", path);
      for (const [index, text] of fold(escapeText(cells[row] ?? NULL), room).entries()) {
        yield `${cell(index > 0 || ownLine ? "" : path, pathWidth, "left", "bold")}  ${text}`;
      }
    }
  }
}

/** Long text over a few lines. */
function fold(text: string, width: number): string[] {
  const lines: string[] = [];
  let rest = text;
  while (lines.length < FOLDED_LINES - 1 && widthOf(rest) > width) {
    lines.push(clip(rest, width).slice(0, -1));
    rest = rest.slice(lines[lines.length - 1].length);
  }
  return [...lines, clip(rest, width)];
}

function measure(source: PreviewColumn, rowCount: number): TableColumn {
  const cells = Array.from({ length: rowCount }, (_, row) => source.cells[row] && escapeText(source.cells[row]));
  const [parent, name] = (LAST_STEP.exec(source.path)?.slice(1) ?? ["", source.path]).map(escapeText);
  const valueWidth = widest(cells.map((text) => text ?? NULL));
  const uncut = source.numeric || UNCUT_TYPES.test(source.type);
  const headWidth = Math.max(widthOf(name), Math.min(widest([parent, source.type]), SQUEEZED_CELLS / 2 + 2));
  const width = Math.max(
    uncut ? valueWidth : Math.min(valueWidth, SQUEEZED_CELLS),
    Math.min(headWidth, SQUEEZED_CELLS + 4),
  );
  return { source, parent, name, cells, width, fullWidth: Math.max(valueWidth, widest([parent, name, source.type])) };
}

/** Columns that most rows have come first, and among those the ones that differ from row to row. */
function byInterest(columns: readonly TableColumn[]): TableColumn[] {
  const interest = ({ source, cells }: TableColumn): number =>
    source.filled * (new Set(cells.filter(Boolean)).size > 1 ? 2 : 1);
  return columns.toSorted((a, b) => interest(b) - interest(a));
}

/** Takes columns by preference until one does not fit, and shares out what room is left. Their order is kept. */
function fit(all: readonly TableColumn[], preferred: readonly TableColumn[], width: number): TableColumn[] {
  const chosen = new Set<TableColumn>();
  let room = width - 1;
  for (const column of preferred) {
    if (chosen.size === 0) column.width = Math.max(Math.min(column.width, room - GAP), 1);
    else if (column.width + GAP > room) break;
    chosen.add(column);
    room -= column.width + GAP;
  }
  for (; room > 0; room--) {
    const wanting = [...chosen].filter(({ width, fullWidth }) => width < fullWidth);
    if (wanting.length === 0) break;
    wanting.reduce((narrowest, column) => (column.width < narrowest.width ? column : narrowest)).width++;
  }
  return all.filter((column) => chosen.has(column));
}
