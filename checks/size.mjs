// Prints what each entry point costs a page: bundled and minified by esbuild, then gzipped. Run `npm run size`.
import { basename } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const IMPORTS = [
  ["*", "wirecol/wire"],
  ["*", "wirecol"],
  ["{ compile, Schema }", "wirecol"],
  ["*", "wirecol/tensor"],
  ["*", "wirecol/arrow"],
  ["*", "wirecol/parquet"],
];

for (const [names, entry] of IMPORTS) {
  const { outputFiles, metafile } = await build({
    stdin: { contents: `export ${names} from "${entry}";`, resolveDir: "." },
    bundle: true,
    minify: true,
    splitting: true,
    format: "esm",
    outdir: ".",
    write: false,
    metafile: true,
  });
  const gzipped = new Map(outputFiles.map(({ path, contents }) => [basename(path), gzipSync(contents).length]));
  const kilobytes = (chunks) => (chunks.reduce((sum, chunk) => sum + gzipped.get(chunk), 0) / 1000).toFixed(1);
  const importsOf = (chunk, kind) =>
    metafile.outputs[chunk].imports.filter((item) => item.kind === kind).map(({ path }) => path);
  const withImports = (chunk) => [...new Set([chunk, ...importsOf(chunk, "import-statement").flatMap(withImports)])];

  const atStart = withImports("stdin.js");
  console.log(`import ${names} from "${entry}": ${kilobytes(atStart)} KB`);
  for (const chunk of new Set(atStart.flatMap((chunk) => importsOf(chunk, "dynamic-import")))) {
    const added = withImports(chunk).filter((part) => !atStart.includes(part));
    console.log(`  on demand, ${basename(metafile.outputs[chunk].entryPoint)}: ${kilobytes(added)} KB`);
  }
}
