import { WirecolError } from "../errors.ts";
import { type ColumnNode, columnTree, listTypes, type TypeSummary } from "../explore/column-tree.ts";
import { loadSchema } from "../node/load-schema.ts";
import { onlyMessage } from "../node/only-message.ts";
import { clip, jsonText, print, widest, widthOf, withGuides, wrap } from "./layout.ts";
import type { SchemaFlags } from "./schema.ts";
import { escapeText, note, paint, terminalWidth } from "./terminal.ts";
import { countOf, formatCount } from "./units.ts";

const TERMINAL_LINES = 200;

export async function run(paths: string[], flags: SchemaFlags): Promise<void> {
  const { importPath, message: name, field: fields, rows, depth, json } = flags;
  const sources = [...paths, ...(flags.schema ?? [])];
  if (sources.length === 0)
    throw new WirecolError("argument", "Name a .proto file, a folder of them or a descriptor set.");
  const schema = loadSchema(sources, { importPaths: importPath });
  if (flags.descriptorSet) {
    const { findDestination, openSink, writeWhole } = await import("../node/write/sink.ts");
    return writeWhole(openSink(findDestination(undefined), "binary"), schema.toDescriptorSet());
  }
  if (name === undefined && !fields && !rows) {
    const types = listTypes(schema);
    await print(json ? [jsonText(types)] : typeLines(types, terminalWidth()));
    if (!json && types.length > 0) note("\nAdd -m <type> to see its columns.");
    return;
  }
  const message = name === undefined ? onlyMessage(schema) : schema.message(name);
  const columns = columnTree(schema, message, { fields, rows });
  if (json) return print([jsonText({ message: message.typeName, rows, columns })]);
  const title = message.typeName + (rows ? `, a row for each of ${escapeText(rows)}` : "");
  await print([
    ...wrap(title, terminalWidth()).map((line) => paint("bold", line)),
    ...treeLines(columns, depth, terminalWidth()),
  ]);
}

function* typeLines(types: readonly TypeSummary[], width: number): Generator<string> {
  const nameWidth = Math.min(widest(types.map(({ name }) => name)), width - 14);
  const groups = [
    { title: "Types that no other holds, as is usual for a record", members: types.filter(({ topLevel }) => topLevel) },
    { title: "Types that others hold", members: types.filter(({ topLevel }) => !topLevel) },
  ].filter(({ members }) => members.length > 0);
  if (groups.length === 0) yield "The schema has no message types.";
  for (const [index, { title, members }] of groups.entries()) {
    if (index > 0) yield "";
    yield paint("bold", title);
    for (const { name, fields } of members) {
      const count = name.length > nameWidth ? "" : `${String(fields).padStart(3)} field${fields === 1 ? "" : "s"}`;
      yield `  ${name.padEnd(nameWidth)} ${paint("dim", count)}`;
    }
  }
}

function* treeLines(columns: readonly ColumnNode[], maxDepth: number | undefined, width: number): Generator<string> {
  const all = [...withGuides(columns, ({ children }) => children)];
  const depth = maxDepth ?? (process.stdout.isTTY ? fittingDepth(all.map((row) => row.depth)) : Infinity);
  const rows = all.filter((row) => row.depth < depth).map((row) => ({ ...row, path: escapeText(row.node.path) }));
  // Paths stay whole. Where they leave no room for the guides, their dimmed beginnings show the tree.
  const guided = rows.every(({ guide, path, node }) => widthOf(guide + path) + node.type.length + 3 <= width);
  const label = ({ guide, path }: (typeof rows)[number]): string =>
    (guided || !process.stdout.isTTY ? guide : "") + path;
  const labelWidth = Math.min(widest(rows.map(label)), Math.floor(width * 0.6));
  const parents: string[] = [];
  for (const row of rows) {
    const { node, path } = row;
    parents[row.depth] = path;
    const text = label(row);
    const own = path.slice(parents[row.depth - 1]?.length ?? 0);
    const padding = " ".repeat(Math.max(labelWidth - widthOf(text), 0) + 2);
    const type = node.type + (node.nullable ? "?" : "");
    const remark = remarkOn(node, row.depth + 1 >= depth);
    const room = process.stdout.isTTY || !node.unexpanded ? width - widthOf(text + padding + type) - 2 : Infinity;
    const shown = room > 1 ? clip(remark, room) : "";
    yield `${paint("dim", text.slice(0, -own.length))}${own}${padding}${paint("cyan", type)}${shown && `  ${paint("dim", shown)}`}`;
  }
  const hidden = all.length - rows.length;
  const count =
    hidden > 0
      ? `${formatCount(rows.length)} of ${countOf(all.length, "path")} (--depth or -f shows more)`
      : countOf(all.length, "path");
  const legend = [
    "? can be null",
    "[] list",
    ...(rows.some(({ node }) => node.unexpanded) ? ["↻ a longer path goes into it"] : []),
  ];
  yield* ["", ...wrap([count, ...legend].join(" · "), width).map((line) => paint("dim", line))];
}

function fittingDepth(depths: readonly number[]): number {
  return Math.max(depths.toSorted((a, b) => a - b)[TERMINAL_LINES] ?? Infinity, 1);
}

function remarkOn(node: ColumnNode, isCut: boolean): string {
  const { unexpanded, recursive, oneof, names, children } = node;
  const remarks = [
    unexpanded && `↻ ${recursive ? "recursive" : "too deep"}: ${unexpanded.slice(unexpanded.lastIndexOf(".") + 1)}`,
    isCut && children.length > 0 && `+${countOf(children.length, "field")}`,
    oneof && `in ${oneof}`,
    node.default !== undefined && `default ${node.default}`,
    names?.join(" | "),
  ];
  return escapeText(remarks.filter(Boolean).join(", "));
}
