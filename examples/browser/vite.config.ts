import { defineConfig } from "vite";

export default defineConfig({
  optimizeDeps: {
    // The development server would move parquet-wasm's script away from its WebAssembly.
    exclude: ["parquet-wasm"],
    // Inside wirecol's own checkout it would find this only at the first download, and reload the page.
    include: ["@uwdata/flechette"],
  },
});
