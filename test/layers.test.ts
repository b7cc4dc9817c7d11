import { readdirSync, readFileSync } from "node:fs";
import { posix, sep } from "node:path";
import { expect, test } from "vitest";

/** From the ground up. "" stands for the files directly in src/, which all may use. */
const LAYERS = [
  "",
  "wire",
  "wasm",
  "spelling",
  "compression",
  "schema",
  "columns",
  "plan",
  "reflect",
  "expressions",
  "codegen",
  "decoder",
  "tensor",
  "framing",
  "archives",
  "detect",
  "formats",
  "tables",
  "containers",
  "explore",
  "pipeline",
  "node",
  "cli",
];

const layerOf = (file: string) => (file.includes("/") ? file.split("/")[0] : "");

const files = readdirSync("src", { recursive: true, encoding: "utf8" })
  .map((file) => file.replaceAll(sep, "/"))
  .filter((file) => file.endsWith(".ts") && !file.startsWith("index."));

const imports = files.flatMap((file) => {
  const found = readFileSync(`src/${file}`, "utf8").matchAll(/(?:\bfrom |^import |(?<![.#])\bimport\()"([^"]+)"/gm);
  return Array.from(found, ([, name]) => ({ file, name }));
});

test("every folder is a layer", () => {
  expect(new Set(files.map(layerOf))).toEqual(new Set(LAYERS));
});

test("a folder imports only from those below it", () => {
  const own = imports.filter(({ name }) => name.startsWith("."));
  const upward = own.filter(({ file, name }) => {
    const target = posix.join(posix.dirname(file), name);
    return target.startsWith("index.") || LAYERS.indexOf(layerOf(target)) > LAYERS.indexOf(layerOf(file));
  });
  expect(own.length).toBeGreaterThan(files.length);
  expect(upward).toEqual([]);
});

test("only node/ and cli/ import Node's modules", () => {
  const users = imports.filter(({ name }) => name.startsWith("node:")).map(({ file }) => layerOf(file));
  expect(new Set(users)).toEqual(new Set(["node", "cli"]));
});

test("no file imports itself by way of others, even for types", () => {
  const targets = new Map(files.map((file) => [file, []]));
  for (const { file, name } of imports) {
    if (name.startsWith(".")) targets.get(file).push(posix.join(posix.dirname(file), name));
  }
  const done = new Set();
  const circles = [];
  const visit = (file, path) => {
    if (path.includes(file)) return circles.push([...path.slice(path.indexOf(file)), file].join(" > "));
    if (done.has(file)) return;
    for (const target of targets.get(file) ?? []) visit(target, [...path, file]);
    done.add(file);
  };
  for (const file of files) visit(file, []);
  expect(circles).toEqual([]);
});

test("only cli/ words a message with flags", () => {
  const flag = /["`][^"`\n]*(?<![\w-])--(?!disable-wasm|wasm-max|include_imports|long=)[a-z][^"`\n]*["`]/;
  const lines = files
    .filter((file) => layerOf(file) !== "cli")
    .flatMap((file) =>
      readFileSync(`src/${file}`, "utf8")
        .split("\n")
        .map((line) => ({ file, line })),
    );
  expect(lines.filter(({ line }) => !/^\s*(\/\/|\/?\*)/.test(line) && flag.test(line))).toEqual([]);
});
