import { join } from "node:path";
import { build } from "rolldown";
import { PROJECT } from "../support/world.mjs";

/**
 * Gives a repository a workstream with a valid history of this many ops: tasks `t0`, `t1`, ... are
 * each added, claimed, noted and closed, and past 100,000 ops the rest are lines in the log. The
 * product's model makes the ops, and one `git fast-import` stores them.
 * The pack has poor deltas until `git repack -a -d -f`.
 */
export async function buildHistory(repo, ops, workstream = "app") {
  const outfile = join(repo.env.HOME, "history-stream.cjs");
  const input = join(PROJECT, "test/bench/history-stream.ts");
  await build({ input, platform: "node", output: { file: outfile, format: "cjs" } });
  const pipeline = `node --max-old-space-size=4096 "$@" | git -c pack.compression=1 fast-import --quiet`;
  const args = ["-o", "pipefail", "-c", pipeline, "bash", outfile, `${ops}`, workstream];
  const { exitCode, stderr } = await repo.start("bash", args);
  if (exitCode !== 0) throw new Error(`Could not build a history of ${ops} ops: ${stderr}`);
}
