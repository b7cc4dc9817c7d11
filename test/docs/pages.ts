import { readdirSync, readFileSync } from "node:fs";

export interface Block {
  language: string;
  code: string;
  line: number;
  /** The `text` block that comes straight after it. */
  output?: string;
}

const FENCE = /^( *)```(\w*).*\n([\s\S]*?)^\1```$/gm;

/** The Markdown files at the top and in docs/. */
export const PAGES = [...readdirSync("."), ...readdirSync("docs").map((name) => `docs/${name}`)].filter((name) =>
  name.endsWith(".md"),
);

const read = (page: string) => readFileSync(page, "utf8").replaceAll("\r\n", "\n");

export function blocksOf(page: string): Block[] {
  const text = read(page);
  const blocks: Block[] = [];
  let end = 0;
  for (const { 0: whole, 1: indent, 2: language, 3: body, index } of text.matchAll(FENCE)) {
    const code = body.replace(new RegExp(`^${indent}`, "gm"), "");
    const previous = blocks.at(-1);
    if (previous && language === "text" && text.slice(end, index).trim() === "") previous.output = code;
    blocks.push({ language, code, line: text.slice(0, index).split("\n").length });
    end = index + whole.length;
  }
  return blocks;
}

export const proseOf = (page: string) => read(page).replace(FENCE, "");
