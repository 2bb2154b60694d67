import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";

/** Builds the CLI that the tests run, and gives them one folder and one code cache. */
export default async function setup() {
  await execa(process.execPath, ["bin/build.mjs"], { stdio: "inherit" });
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "mu-test-")));
  process.env.MU_TEST_FOLDER = folder;
  return () => {
    if (!process.env.MU_TEST_KEEP) rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  };
}
