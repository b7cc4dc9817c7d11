import { createRequire } from "node:module";
import { escapeLines, paint, type Style, terminalWidth } from "./terminal.ts";

const ELLIPSIS = "…";
/** ASCII and our own drawing characters, each of which takes one cell. */
const NARROW = /^[ -~·–…↻✗─-▏]*$/;
// Both load Unicode tables, which most output never needs.
let stringWidth: typeof import("string-width").default | undefined;
let graphemes: Intl.Segmenter | undefined;

/** How many cells of a terminal some unstyled text takes. */
export function widthOf(text: string): number {
  if (NARROW.test(text)) return text.length;
  stringWidth ??= (createRequire(import.meta.url)("string-width") as typeof import("string-width")).default;
  return stringWidth(text);
}

export function widest(texts: readonly string[]): number {
  return texts.reduce((most, text) => Math.max(most, widthOf(text)), 0);
}

/** Cuts text to a width, between characters as a reader sees them, and marks the cut. */
export function clip(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
  if (width < 1) return "";
  if (NARROW.test(text)) return text.slice(0, width - 1) + ELLIPSIS;
  graphemes ??= new Intl.Segmenter();
  let kept = "";
  let room = width - 1;
  for (const { segment } of graphemes.segment(text)) {
    room -= widthOf(segment);
    if (room < 0) break;
    kept += segment;
  }
  return kept + ELLIPSIS;
}

/** As {@link clip}, keeping the end, which is what tells paths apart. */
export function clipStart(text: string, width: number): string {
  return NARROW.test(text) && text.length > width && width > 1 ? ELLIPSIS + text.slice(1 - width) : clip(text, width);
}

/** Text at exactly this width. */
export function cell(text: string, width: number, align: "left" | "right" = "left", style?: Style): string {
  const shown = clip(text, width);
  const padding = " ".repeat(Math.max(width - widthOf(shown), 0));
  const painted = style && shown ? paint(style, shown) : shown;
  return align === "left" ? painted + padding : padding + painted;
}

/** Breaks a sentence between words. */
export function wrap(text: string, width: number, indent: string = ""): string[] {
  return wrapWords(text.split(" "), width, indent);
}

function wrapWords(words: readonly string[], width: number, indent: string): string[] {
  const lines: string[] = [];
  for (const word of words) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length > 0 && widthOf(longer) <= width) lines[lines.length - 1] = longer;
    else lines.push(lines.length > 0 ? indent + word : word);
  }
  return lines;
}

/** A tree in reading order, each node with the lines that join it to its parent. Roots have none. */
export function* withGuides<Node>(
  nodes: readonly Node[],
  childrenOf: (node: Node, depth: number) => readonly Node[],
  stem: string = "",
  depth: number = 0,
): Generator<{ node: Node; guide: string; depth: number }> {
  for (const [index, node] of nodes.entries()) {
    const [branch, onward] = depth === 0 ? ["", ""] : index < nodes.length - 1 ? ["├ ", "│ "] : ["└ ", "  "];
    yield { node, guide: stem + branch, depth };
    yield* withGuides(childrenOf(node, depth), childrenOf, stem + onward, depth + 1);
  }
}

/** Writes lines to standard output, no faster than they are taken. */
export async function print(lines: Iterable<string>): Promise<void> {
  let text = "";
  const flush = async (): Promise<void> => {
    await new Promise<void>((resolve, reject) => {
      process.stdout.write(text, (error) => (error ? reject(error) : resolve()));
    });
    text = "";
  };
  for (const line of lines) {
    text += `${line.trimEnd()}\n`;
    if (text.length > 2 ** 16) await flush();
  }
  if (text) await flush();
}

/** JSON in which 64-bit integers are quoted, as in JSONL, and nothing is left for a terminal to obey. */
export function jsonText(value: unknown): string {
  return escapeLines(JSON.stringify(value, (_, part) => (typeof part === "bigint" ? String(part) : part), 2));
}

/** A command to paste, indented. On a terminal it is continued over lines, between the given parts. */
export function commandText(parts: readonly (string | false | undefined)[]): string {
  const width = process.stderr.isTTY ? terminalWidth(process.stderr) - 2 : Number.POSITIVE_INFINITY;
  return `  ${wrapWords(
    parts.filter((part) => typeof part === "string"),
    width - 2,
    "    ",
  ).join(" \\\n")}`;
}
