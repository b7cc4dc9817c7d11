/** The command and the library under a real `ulimit -v`, which only Linux enforces. */
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { events, parseLines, workspace } from "../node/fixtures.ts";
import { range } from "../support/lists.ts";

const GIB = 2 ** 20;
const CONVERT = `"$0" "${resolve("dist/cli/main.js")}" convert -s event.proto -m Event`;
const shellArgs = (limit: number | "unlimited", script: string) => [
  "-c",
  `ulimit -v ${limit}; ${script}`,
  process.execPath,
];
const shell = (cwd, limit, script) => spawnSync("bash", shellArgs(limit, script), { cwd, encoding: "utf8" });

describe.runIf(process.platform === "linux")("with limited addresses", { timeout: 60_000 }, () => {
  test.each([
    [8, "parquet"],
    [32, "jsonl"],
  ])("of %i GiB, threads write the same %s", (gibibytes, format) => {
    const data = Buffer.concat(Array(40).fill(events(range(0, 1000), 1000)));
    const { folder, at } = workspace({ data });
    const convert = (limit, name) => shell(folder, limit, `${CONVERT} data -q --threads 8 -o ${name}.${format}`);
    expect(convert(gibibytes * GIB, "limited")).toMatchObject({ status: 0, stderr: "" });
    expect(convert("unlimited", "free").status).toBe(0);
    expect(readFileSync(at(`limited.${format}`)).equals(readFileSync(at(`free.${format}`)))).toBe(true);
  });

  test("the command keeps its pipes and its exit status", () => {
    const { folder } = workspace({ data: events([1, 2]) });
    for (const input of ["<(cat data)", "- < data"]) {
      expect(parseLines(shell(folder, 8 * GIB, `${CONVERT} -f id ${input}`).stdout)).toEqual([{ id: 1 }, { id: 2 }]);
    }
    expect(shell(folder, 8 * GIB, `${CONVERT} data -f txet`).status).toBe(2);
  });

  test("a signal ends the command, with the process that does its work", async () => {
    const { folder } = workspace();
    const command = spawn("bash", shellArgs(8 * GIB, `exec ${CONVERT} - -q --framing delimited`), { cwd: folder });
    command.stdin.on("error", () => {}).write(Buffer.concat(Array(20).fill(events(range(0, 1000), 1000))));
    await once(command.stdout, "data");
    command.kill("SIGTERM");
    command.stdout.resume();
    // The pipes close only once both processes have ended.
    expect(await once(command, "close")).toEqual([null, "SIGTERM"]);
  });

  /** Prints the error of decoding what `records` gives, and then the rows of one small record. */
  function library(limit: number, flags: string, records: string, options = "") {
    const script = `
      import { compile, Schema } from ${JSON.stringify(resolve("dist/index.js"))};
      const schema = Schema.fromProto("syntax = 'proto3'; message M { bytes b = 1; repeated M list = 2; }");
      const decoder = compile({ schema, message: "M", ${options} });
      try { decoder.decode(${records}); } catch ({ kind, message }) { console.log(kind, message); }
      console.log(decoder.decode([Uint8Array.of(18, 0)]).numRows);`;
    return shell(workspace({ "script.mjs": script }).folder, limit, `"$0" ${flags} script.mjs`).stdout;
  }
  const FLAGS = "--disable-wasm-trap-handler --wasm-max-mem-pages=1024";

  test("the library names the flags that it needs", () => {
    expect(library(8 * GIB, "", "[]")).toMatch(/^limit .*--disable-wasm-trap-handler/);
  });

  test.each([
    ["the scratch memory", "[new Uint8Array(1e8)]", ""],
    [
      "a column",
      `[Buffer.concat([Buffer.from("0a808040", "hex"), Buffer.alloc(2 ** 20), Buffer.alloc(3800, "1200", "hex")])]`,
      `rows: "list", fields: ["/b"]`,
    ],
  ])("no memory for %s is a limit error, after which the decoder works", (_, records, options) => {
    expect(library(2 * GIB, FLAGS, records, options)).toMatch(/^limit There is not enough memory.*\n1\n$/);
  });
});
