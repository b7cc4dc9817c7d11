import { chmodSync } from "node:fs";
import { defineConfig } from "rolldown";

// Node takes most of a millisecond to load a module, and a conversion needs over 200, in each thread. So the command
// and its worker are bundled over what tsc made of them. The library stays as tsc writes it.
export default defineConfig({
  input: { main: "src/cli/main.ts", worker: "src/node/threads/worker.ts" },
  platform: "node",
  // Other people's code is loaded from their own packages.
  external: /^[^./]/,
  // In a checkout, `npx wirecol` runs the file in place, and npm marks it executable only the first time.
  plugins: [{ name: "executable", writeBundle: () => chmodSync("dist/cli/main.js", 0o755) }],
  output: {
    dir: "dist/cli",
    entryFileNames: ({ name }) => (name === "main" ? "main.js" : "bundle/[name].js"),
    chunkFileNames: "bundle/[name].js",
  },
});
