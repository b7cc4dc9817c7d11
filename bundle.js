import { chmodSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import binaryen from "binaryen";
import { build } from "rolldown";

// These packages do not export their builds of C libraries, which src/compression/ calls directly. They are copied out.
const zstddec = fileURLToPath(import.meta.resolve("zstddec/stream"));
const xzDecompress = fileURLToPath(import.meta.resolve("xz-decompress"));
const copiedNotices = [
  copyModule(zstddec, "libzstd", "LIBZSTD", notice(dirname(dirname(zstddec)), [])),
  copyModule(xzDecompress, "xz-embedded", "XZ_EMBEDDED", bannerOf(xzDecompress)),
];

// These modules are the same for every schema, so the command gets them ready-made.
const literal = (value) =>
  value instanceof Uint8Array
    ? `Buffer.from("${Buffer.from(value).toString("base64")}", "base64")`
    : `({ ${Object.entries(value).map(([name, bytes]) => `${name}: ${literal(bytes)}`)} })`;
const PROGRAMS = {
  "codegen/runtime/index": "runtimeProgram",
  "spelling/program": "spellerProgram",
  "formats/text/program": "writerProgram",
  "formats/parquet/scan/program": "scannerProgram",
};
const readyMade = {
  name: "ready-made",
  async load(id) {
    const [path, name] = Object.entries(PROGRAMS).find(([path]) => id === resolve(`src/${path}.ts`)) ?? [];
    return path ? `export const ${name} = () => ${literal((await import(`./dist/${path}.js`))[name]())};` : null;
  },
};

// Node takes most of a millisecond to load a module, and a conversion needs over 300, in each thread. So the command
// and its worker are bundled over what tsc made of them, as CommonJS, which loads sooner. The library stays as it is.
const { output } = await build({
  input: {
    main: "src/cli/main.ts",
    "wirecol-worker": "src/node/threads/wirecol-worker.ts",
    "wirecol-decompressor": "src/node/threads/wirecol-decompressor.ts",
  },
  platform: "node",
  plugins: [readyMade],
  // Only from this build of it can the hashes that are not used be left out.
  resolve: { alias: { "hash-wasm": resolve("node_modules/hash-wasm/dist/index.esm.js") } },
  // It reads its WebAssembly from its own folder.
  external: "parquet-wasm",
  output: {
    dir: "dist/cli",
    format: "cjs",
    dynamicImportInCjs: false,
    comments: false,
    entryFileNames: ({ name }) => (name === "main" ? "main.js" : "bundle/[name].js"),
    chunkFileNames: "bundle/[name].js",
  },
});
writeFileSync("dist/cli/package.json", '{ "type": "commonjs" }\n');

// In a checkout, `npx wirecol` runs the file in place, and npm marks it executable only the first time.
chmodSync("dist/cli/main.js", 0o755);

/** Writes the WebAssembly in a script to a module of its own, under its terms, which it gives back. */
function copyModule(script, file, name, terms) {
  const [base64] = /AGFzbQ[^"]+/.exec(readFileSync(script, "utf8"));
  const inlined = Buffer.from(withInlining(Buffer.from(base64, "base64"))).toString("base64");
  writeFileSync(`dist/compression/${file}.js`, `/*\n${terms}*/\nexport const ${name} = "${inlined}";\n`);
  return terms;
}

/** xz-decompress has no licence file, and names its parts and their terms in a comment. */
function bannerOf(script) {
  const [, banner] = /^\/\*!\n(.*?) \*\//s.exec(readFileSync(script, "utf8"));
  return `${notice(resolve(script, "../../.."), [])}\n${banner.replace(/^ \* /gm, "")}`;
}

/** The module was built for size, so it makes a call for every few bits that it reads. Inlining gains 15 to 25%. */
function withInlining(bytes) {
  const { BulkMemory, BulkMemoryOpt, NontrappingFPToInt, SignExt } = binaryen.Features;
  const module = binaryen.readBinary(bytes);
  module.setFeatures(BulkMemory | BulkMemoryOpt | NontrappingFPToInt | SignExt);
  binaryen.setOptimizeLevel(3);
  binaryen.setShrinkLevel(0);
  // Inlining larger functions gains nothing more, and adds to what a page downloads.
  binaryen.setAlwaysInlineMaxSize(60);
  module.runPasses(["inlining-optimizing"]);
  return module.emitBinary();
}

/** The terms of a bundled package: its licence file, or else the notices that head its modules. */
function notice(folder, modules) {
  const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  const headers = () => new Set(modules.map((module) => /^(\/\/.*\n)*/.exec(readFileSync(module, "utf8"))[0]));
  const file = ["LICENSE", "LICENSE.md"].map((name) => `${folder}/${name}`).find(existsSync);
  const terms = file ? [readFileSync(file, "utf8")] : [...headers()];
  return [`${name} ${version} (${license})\n`, ...terms.filter((text) => /copyright/i.test(text))].join("\n");
}

const packages = new Map();
for (const module of output.flatMap((chunk) => chunk.moduleIds ?? [])) {
  const [folder] = /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(module) ?? [];
  if (folder) packages.set(folder, [...(packages.get(folder) ?? []), module]);
}
const notices = [...copiedNotices, ...[...packages].map(([folder, modules]) => notice(folder, modules))];
writeFileSync("dist/cli/bundle/LICENSES.txt", notices.join(`\n${"-".repeat(80)}\n`));
