import { execFile } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { folderOf } from "../support/folders.ts";
import { blocksOf, PAGES } from "./pages.ts";

/** Lines that fetch, build or test the project: they have been run by the time that this is. */
const SETUP = /^\s*(git clone|npm (ci|install|pack|run|start|test))\b(.*\\\n)*.*$/gm;

const run = promisify(execFile);
const trimmed = (text: string) => text.replace(/ +$/gm, "").trimEnd();

/** Makes a folder stand in for the repository's root, so that examples leave no files there. */
function furnish(folder: string): void {
  const modules = join(folder, "node_modules");
  mkdirSync(join(modules, ".bin"), { recursive: true });
  for (const name of readdirSync("node_modules").filter((name) => !name.startsWith(".")))
    symlinkSync(resolve("node_modules", name), join(modules, name));
  symlinkSync(resolve("."), join(modules, "wirecol"));
  const command = `#!/bin/sh\nexec node "$(dirname "$0")/../wirecol/dist/cli/main.js" "$@"\n`;
  writeFileSync(join(modules, ".bin/wirecol"), command, { mode: 0o755 });
  symlinkSync(resolve("dist"), join(folder, "dist"));
  cpSync("examples", join(folder, "examples"), { recursive: true, filter: (path) => !path.endsWith("node_modules") });
}

for (const page of PAGES) {
  const examples = blocksOf(page)
    .map((block) => (block.language === "sh" ? { ...block, code: block.code.replace(SETUP, "") } : block))
    .filter(({ language, code }) => ["js", "sh"].includes(language) && code.trim() !== "");
  if (examples.length === 0) continue;

  // The examples of a page share a folder, so one may use the files that an earlier one wrote.
  describe(page, () => {
    const cwd = folderOf({}, afterAll);
    beforeAll(() => furnish(cwd));

    test.each(examples)("line $line", async ({ language, code, output }) => {
      const script = join(cwd, language === "js" ? ".example.mjs" : ".example.sh");
      writeFileSync(script, code);
      const [program, ...args] = language === "js" ? [process.execPath] : ["bash", "-e", "-o", "pipefail"];
      const env = { ...process.env, NO_COLOR: "1", FORCE_COLOR: undefined, npm_config_offline: "true" };
      const running = run(program, [...args, script], { cwd, env });
      running.child.stdin?.end();
      const { stdout } = await running;
      if (output !== undefined) expect(trimmed(stdout)).toBe(trimmed(output));
    });
  });
}
