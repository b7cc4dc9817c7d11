import { chmodSync } from "node:fs";
import { build } from "rolldown";

// Node takes most of a millisecond to load a module, and a conversion needs over 200, in each thread. So the command
// and its worker are bundled over what tsc made of them. The library stays as tsc writes it.
await build({
  input: { main: "src/cli/main.ts", worker: "src/node/threads/worker.ts" },
  platform: "node",
  // Other people's code is loaded from their own packages.
  external: /^[^./]/,
  output: {
    dir: "dist/cli",
    entryFileNames: ({ name }) => (name === "main" ? "main.js" : "bundle/[name].js"),
    chunkFileNames: "bundle/[name].js",
  },
});

// In a checkout, `npx wirecol` runs the file in place, and npm marks it executable only the first time.
chmodSync("dist/cli/main.js", 0o755);
