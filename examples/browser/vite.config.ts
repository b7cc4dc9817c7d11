import { defineConfig } from "vite";

export default defineConfig({
  // Inside wirecol's own checkout, the development server would find this only at the first download, and reload.
  optimizeDeps: { include: ["@uwdata/flechette"] },
});
