import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { tableFromIPC } from "@uwdata/flechette";
import { build } from "esbuild";
import { readParquet } from "parquet-wasm";
import { afterAll, beforeAll, describe, expect, test } from "vitest";

const MANIFEST = JSON.parse(readFileSync("package.json", "utf8"));
const ORDERS = readFileSync("examples/shop/orders.bin");
/** Enough copies of the five orders for a worker thread to start. */
const COPIES = Math.ceil(2 ** 25 / ORDERS.length);

const folder = mkdtempSync(join(tmpdir(), "wirecol-package-"));
const repository = join(folder, "repository");
const tarball = join(folder, `wirecol-${MANIFEST.version}.tgz`);
const tool = (name: string) => resolve("node_modules/.bin", name);

function run(cwd: string, program: string, ...args: string[]): string {
  const { status, stdout, stderr } = spawnSync(program, args, { cwd, encoding: "utf8" });
  expect(status, `${program} ${args.join(" ")}\n${stdout}${stderr}`).toBe(0);
  return stdout;
}

// Works on a copy of the files as they are now, committed or not.
beforeAll(() => {
  const files = run(".", "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0");
  for (const file of files.filter((file) => existsSync(file))) cpSync(file, join(repository, file));
  run(repository, "git", "init");
  run(repository, "git", "add", ".");
  run(repository, "git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-m", "Copy");
  symlinkSync(resolve("node_modules"), join(repository, "node_modules"));
  run(repository, "npm", "pack", "--pack-destination", folder);
});
afterAll(() => rmSync(folder, { recursive: true }));

test("publint has no complaint", () => {
  run(folder, tool("publint"), "run", "--strict", tarball);
});

test("the lockfile names no registry", () => {
  expect(readFileSync("package-lock.json", "utf8")).not.toContain('"resolved"');
});

test("every script and dependency that is shipped is used, and the reverse", async () => {
  const shipped = run(folder, "tar", "-tzf", tarball).trim().replaceAll("package/", "").split("\n");
  const exported = JSON.stringify(MANIFEST.exports).match(/dist[^"]*\.js/g) ?? [];
  const { metafile } = await build({
    absWorkingDir: repository,
    entryPoints: [
      ...exported,
      MANIFEST.imports["#brotli"].node,
      MANIFEST.bin.wirecol,
      "dist/cli/bundle/wirecol-worker.js",
      "dist/node/threads/wirecol-worker.js",
      "dist/cli/bundle/wirecol-decompressor.js",
      "dist/node/threads/wirecol-decompressor.js",
    ],
    bundle: true,
    format: "esm",
    packages: "external",
    outdir: "unused",
    write: false,
    metafile: true,
  });
  const code = (file: string) => readFileSync(join(repository, file), "utf8");
  // A module of types alone compiles to an empty one.
  const scripts = shipped.filter((file) => file.endsWith(".js") && !/^export \{\};$/m.test(code(file)));
  expect(scripts.filter((file) => !(file in metafile.inputs))).toEqual([]);
  expect(Object.keys(metafile.inputs).filter((file) => !shipped.includes(file))).toEqual([]);
  const expected = /^(dist\/.*\.(js|d\.ts)|docs\/.*|CHANGELOG\.md|CONTRIBUTING\.md|LICENSE|README\.md|package\.json)$/;
  expect(shipped.filter((file) => !expected.test(file)).sort()).toEqual([
    "dist/cli/bundle/LICENSES.txt",
    "dist/cli/package.json",
  ]);
  const all = scripts.map(code).join() + JSON.stringify(MANIFEST.imports);
  expect(Object.keys(MANIFEST.dependencies).filter((name) => !all.includes(`"${name}`))).toEqual([]);
});

test("the README links only to files that are shipped", () => {
  const shipped = run(folder, "tar", "-tzf", tarball).split("\n");
  const links = Array.from(readFileSync("README.md", "utf8").matchAll(/\]\(([^:#)]+)[#)]/g), ([, path]) => path);
  expect(links).toContain("docs/command.md");
  expect(links.filter((path) => !shipped.includes(`package/${path}`))).toEqual([]);
});

describe.each([
  ["a tarball", tarball],
  ["a git URL", `git+${pathToFileURL(repository)}`],
])("installed from %s", (name, source) => {
  const project = join(folder, name);
  const wirecol = (...args: string[]) => run(project, "npx", "--offline", "wirecol", ...args);
  const shop = ["-s", "shop.proto", "-m", "Order"];

  /** Checks the declarations of every package too, with only the given ambient types. */
  function compileAndRun(file: string, module: string, ...flags: string[]): unknown {
    const args = [`${file}.ts`, "--strict", "--target", "es2023", "--module", module, "--pretty", "false", ...flags];
    const { stdout, stderr } = spawnSync(tool("tsc"), args, { cwd: project, encoding: "utf8" });
    // Flechette declares one member with no type.
    expect((stdout + stderr).replace(/^node_modules\/@uwdata\/flechette\/.*'getFactory'.*\n/m, "")).toBe("");
    return JSON.parse(run(project, process.execPath, `${file}.js`));
  }

  beforeAll(() => {
    mkdirSync(project);
    writeFileSync(join(project, "package.json"), '{ "private": true, "type": "module" }');
    run(project, "npm", "install", "--prefer-offline", source);
    for (const files of ["examples/shop", "checks/package/consumer"]) cpSync(files, project, { recursive: true });
    writeFileSync(join(project, "many.bin"), Buffer.alloc(COPIES * ORDERS.length, ORDERS));
  });

  test("the command converts a file", () => {
    const csv = wirecol("convert", "orders.bin", ...shop, "-f", "id", "-f", "user.country", "--to", "csv");
    expect(csv.trim().split(/\r?\n/)).toEqual(["id,user.country", "1001,DE", "1002,JP", "1003,", "1004,DE", "1005,BR"]);
  });

  test("the command writes Parquet with worker threads", () => {
    wirecol("convert", "many.bin", ...shop, "-f", "id", "--threads", "2", "-o", "many.parquet");
    const table = tableFromIPC(readParquet(readFileSync(join(project, "many.parquet"))).intoIPCStream());
    expect(table.numRows).toBe(5 * COPIES);
    expect([...table.getChild("id")].every((id, row) => id === 1001 + (row % 5))).toBe(true);
  });

  test("the other commands start", () => {
    for (const command of ["head", "stats", "inspect"]) expect(wirecol(command, "orders.bin", ...shop)).toContain("id");
    expect(wirecol("schema", "shop.proto")).toContain("Order");
  });

  test.each(["esm", "cjs"] as const)(
    "wirecol/node in a bundle of %s converts on one thread, and says so",
    async (format) => {
      const outfile = join(project, "bundled", format === "esm" ? "main.mjs" : "main.cjs");
      await build({
        entryPoints: [join(project, "bundled.js")],
        bundle: true,
        platform: "node",
        format,
        outfile,
        logLevel: "error",
      });
      expect(JSON.parse(run(project, process.execPath, outfile))).toEqual({
        rows: 5 * COPIES,
        threads: 1,
        notices: [expect.stringContaining("one thread inside a bundle")],
      });
      const ids = tableFromIPC(readFileSync(join(project, "bundled.arrow"))).getChild("id");
      expect([...ids].every((id, row) => id === 1001 + (row % 5))).toBe(true);
    },
  );

  describe.each([
    ["nodenext", "nodenext"],
    ["bundler", "preserve"],
  ])("with %s resolution", (_, module) => {
    test("the browser's entry points have types without Node's, and run", () => {
      const point = [{ x: 3 }];
      expect(compileAndRun("portable", module, "--lib", "es2023,dom")).toEqual({
        rows: point,
        streamed: point,
        kind: "data",
        cursor: 3,
        tensor: [3],
        arrow: point,
        ipc: "ARROW1",
        parquet: "PAR1",
      });
    });

    test("every entry point has types without the DOM's, and wirecol/node runs with worker threads", () => {
      const types = ["--lib", "es2023", "--types", "node", "--typeRoots", resolve("node_modules/@types")];
      const seen = compileAndRun("server", module, "portable.ts", ...types);
      expect(seen).toEqual({ rows: 5, converted: 5 * COPIES, threads: 2, sizes: [5, 1] });
    });
  });
});
