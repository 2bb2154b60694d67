// `npm run bench [SUITE...]` runs the suites beside this file, and prints Markdown tables.
import { mkdtempSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { World } from "../support/world.mjs";

const suites = readdirSync(new URL(".", import.meta.url))
  .filter((file) => file.endsWith(".bench.mjs"))
  .map((file) => file.replace(".bench.mjs", ""));
const wanted = process.argv.length > 2 ? process.argv.slice(2) : suites;
const unknown = wanted.find((name) => !suites.includes(name));
if (unknown) throw new Error(`No suite ${unknown}. There are: ${suites.join(", ")}`);

const folder = realpathSync(mkdtempSync(join(tmpdir(), "mu-bench-")));
process.env.MU_TEST_FOLDER = folder;
try {
  const git = await World.create().git("version");
  console.log(`${cpus().length} x ${cpus()[0].model}, Node ${process.version}, ${git}`);
  for (const name of wanted) {
    console.log(`\n## ${name}\n`);
    // Its files stay to the end, since ext4 is slow to make new ones after many have been deleted.
    await (await import(`./${name}.bench.mjs`)).default(World.create());
  }
} finally {
  if (!process.env.MU_TEST_KEEP) rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}
