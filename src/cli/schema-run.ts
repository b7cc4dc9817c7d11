import { WirecolError } from "../errors.ts";
import {
  type ColumnNode,
  columnTree,
  findPaths,
  findTypes,
  listTypes,
  type TypeSummary,
} from "../explore/column-tree.ts";
import { openSchema } from "../node/schema-loader.ts";
import { namedType, onlyMessage } from "../node/selection.ts";
import { listed } from "../pipeline/notice.ts";
import type { SchemaFlags } from "./command-flags.ts";
import { escapeText, note, paint, terminalWidth, warn } from "./terminal.ts";
import { clip, clipStart, jsonText, print, widest, widthOf, withGuides, wrap } from "./text-layout.ts";
import { countOf, formatCount } from "./units.ts";

const TERMINAL_LINES = 200;
const LISTED_UNUSABLE = 10;

export async function run(paths: string[], flags: SchemaFlags): Promise<void> {
  const { importPaths, message: name, fields, rows, where, find, depth, json } = flags;
  const sources = [...paths, ...(flags.schema ?? [])];
  if (sources.length === 0)
    throw new WirecolError("argument", "Name a .proto file, a folder of them or a descriptor set.");
  const schema = await openSchema(sources, { importPaths });
  if (flags.descriptorSet) {
    if (find !== undefined)
      throw new WirecolError("argument", "--descriptor-set writes the whole schema, so it takes no --find.");
    // The set is as incomplete as the schema, which whoever reads it should know.
    schema.notices.forEach(warn);
    const { findDestination, openSink, writeWhole } = await import("../node/output/sink.ts");
    return writeWhole(openSink(findDestination(undefined), "binary"), schema.toDescriptorSet());
  }
  if (name === undefined && !fields && !rows && !where) {
    const types = findTypes(listTypes(schema), find ?? "");
    const unusable = schema.unusableMessages().filter((type) => type.toLowerCase().includes(find?.toLowerCase() ?? ""));
    schema.notices.forEach(note);
    if (unusable.length > 0) {
      const names = listed(unusable, LISTED_UNUSABLE, ", ");
      note(`${countOf(unusable.length, "type")} cannot be used, and -m <type> says why: ${names}.`);
    }
    if (!json && types.length === 0 && unusable.length > 0) return;
    if (find && !json && types.length === 0)
      return note(`No type's name contains "${find}". Add -m <type> to search its paths.`);
    await print(json ? [jsonText(types)] : typeLines(types, terminalWidth()));
    if (!json && types.length > 0) note("\nAdd -m <type> to see its columns.");
    return;
  }
  const { schema: owner, message } =
    name === undefined ? { schema, message: onlyMessage(schema) } : namedType(schema, name);
  schema.notices.forEach(note);
  const tree = columnTree(owner, message, { fields, rows, where });
  const columns = find === undefined ? tree : findPaths(tree, find, depth);
  if (json) return print([jsonText({ message: message.typeName, rows, columns })]);
  if (find && columns.length === 0) return note(`No path of ${message.typeName} contains "${find}".`);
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
    yield* wrap(title, width).map((line) => paint("bold", line));
    for (const { name, fields } of members) {
      const count = name.length > nameWidth ? "" : `${String(fields).padStart(3)} field${fields === 1 ? "" : "s"}`;
      yield `  ${name.padEnd(nameWidth)} ${paint("dim", count)}`;
    }
  }
}

/** A line of the tree, whose label is `lead` and then `name`. */
interface TreeRow {
  readonly node: ColumnNode;
  readonly depth: number;
  /** Guides and the parent's path, or guides alone. It is dimmed. */
  readonly lead: string;
  /** What the node adds to its parent's path. */
  readonly name: string;
  /** Whether `lead` leaves out the parent's path. */
  readonly shortened: boolean;
}

const GAP = 2;

const typeOf = ({ type, nullable }: ColumnNode): string => type + (nullable ? "?" : "");

/** The cells that a line needs after its label: for the type, and for the start of a remark that must not be lost. */
const tailWidth = (node: ColumnNode): number => GAP + typeOf(node).length + (node.unexpanded ? GAP + 2 : 0);

/**
 * Whole paths with guides, if they all fit. Otherwise whole paths with no guides, and where those of a message's
 * fields are still too long, the fields' names alone as a tree under the message's path.
 */
function treeRows(columns: readonly ColumnNode[], maxDepth: number, width: number): TreeRow[] {
  const childrenOf = (node: ColumnNode, depth: number): readonly ColumnNode[] =>
    depth + 1 < maxDepth ? node.children : [];
  const fits = (lead: string, node: ColumnNode): boolean =>
    widthOf(lead + escapeText(node.path)) + tailWidth(node) <= width;
  const all = [...withGuides(columns, childrenOf)];
  const guided = all.every(({ guide, node }) => fits(guide, node));
  const parents: string[] = [];
  /** The depth of the whole path under which names stand alone, while the rows are inside it. */
  let anchor = Infinity;
  return all.map(({ node, guide, depth }) => {
    const parent = parents[depth - 1] ?? "";
    parents[depth] = escapeText(node.path);
    const name = parents[depth].slice(parent.length);
    if (depth > anchor) {
      const lead = clipStart(guide.slice(2 * anchor), Math.max(width - widthOf(name), 2));
      return { node, depth, lead, name, shortened: true };
    }
    anchor = childrenOf(node, depth).every((child) => fits("", child)) ? Infinity : depth;
    return { node, depth, lead: (guided ? guide : "") + parent, name, shortened: false };
  });
}

function* treeLines(columns: readonly ColumnNode[], maxDepth: number | undefined, width: number): Generator<string> {
  const all = [...withGuides(columns, ({ children }) => children)];
  const depth = maxDepth ?? (process.stdout.isTTY ? fittingDepth(all.map((row) => row.depth)) : Infinity);
  const rows = treeRows(columns, depth, width);
  const labelWidth = Math.min(widest(rows.map(({ lead, name }) => lead + name)), Math.floor(width * 0.6));
  for (const row of rows) {
    const { node, lead, name } = row;
    // A path is never cut, so that it can be copied. If it leaves no room, its type goes on the next line.
    const alone = widthOf(lead + name) + tailWidth(node) > width;
    if (alone) yield paint("dim", lead) + name;
    const used = alone ? 0 : widthOf(lead + name);
    const typeAt = Math.max(Math.min(labelWidth, width - tailWidth(node)), used) + GAP;
    const room = width - typeAt - typeOf(node).length - GAP;
    const remark = room > 1 ? clip(remarkOn(node, row.depth + 1 >= depth), room) : "";
    const tail = paint("cyan", typeOf(node)) + (remark && " ".repeat(GAP) + paint("dim", remark));
    yield (alone ? "" : paint("dim", lead) + name) + " ".repeat(typeAt - used) + tail;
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
    ...(rows.some(({ shortened }) => shortened) ? ["├ continues the path above it (--find prints whole paths)"] : []),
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
