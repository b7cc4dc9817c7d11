import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { PAGES, proseOf } from "./pages.ts";

/** The anchors that GitHub gives to a page's headings. */
function anchorsOf(page: string): string[] {
  return Array.from(proseOf(page).matchAll(/^#+ (.*)$/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, "")
      .replaceAll(" ", "-"),
  );
}

test.each(PAGES)("the links of %s lead somewhere", (page) => {
  const prose = proseOf(page).replace(/`[^`]*`/g, "");
  const links = Array.from(prose.matchAll(/(?:\]\(|^\[.+\]: |\b(?:src|href)=")([^\s)"]+)/gm), ([, link]) => link);
  const broken = links.filter((link) => {
    if (/^\w+:/.test(link)) return false;
    const [path, anchor] = link.split("#");
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(target) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
  });
  expect(broken).toEqual([]);
});
