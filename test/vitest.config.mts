import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    dir: "test",
    // These need servers and programs that `.ci/run` installs.
    exclude: ["**/node_modules/**", ...(process.env.MU_TEST_REAL ? [] : ["**/real/**"])],
    globalSetup: "test/support/global-setup.ts",
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: "100%",
    isolate: false,
  },
});
