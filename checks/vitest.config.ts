import { defineConfig } from "vitest/config";

// These need a browser or the registry, so `npm test` leaves them out.
export default defineConfig({
  test: {
    include: ["checks/{browser,package}/*.test.ts"],
    testTimeout: 120_000,
    hookTimeout: 600_000,
    fileParallelism: false,
  },
});
