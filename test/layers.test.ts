import { readdirSync, readFileSync } from "node:fs";
import { posix, sep } from "node:path";
import { expect, test } from "vitest";

/** From the ground up. "" stands for the files directly in src/, which all may use. */
const LAYERS = [
  "",
  "wire",
  "wasm",
  "compression",
  "schema",
  "columns",
  "plan",
  "reflect",
  "codegen",
  "decoder",
  "tensor",
  "framing",
  "detect",
  "stream",
  "formats",
  "explore",
  "node",
  "cli",
];

const layerOf = (file: string) => (file.includes("/") ? file.split("/")[0] : "");

const files = readdirSync("src", { recursive: true, encoding: "utf8" })
  .map((file) => file.replaceAll(sep, "/"))
  .filter((file) => file.endsWith(".ts") && file !== "index.ts");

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
    return target === "index.ts" || LAYERS.indexOf(layerOf(target)) > LAYERS.indexOf(layerOf(file));
  });
  expect(own.length).toBeGreaterThan(files.length);
  expect(upward).toEqual([]);
});

test("only node/ and cli/ import Node's modules", () => {
  const users = imports.filter(({ name }) => name.startsWith("node:")).map(({ file }) => layerOf(file));
  expect(new Set(users)).toEqual(new Set(["node", "cli"]));
});
