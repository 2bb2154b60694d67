import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { listDirectory } from "../system/files.ts";
import type { Repository } from "./repository.ts";
import { git, gitLines } from "./run.ts";

const objectsPath = ({ commonDir }: Repository, ...parts: string[]) =>
  join(commonDir, "objects", ...parts);

/** Puts every object in one pack. Unlike `git gc`, it keeps unreachable objects and reflogs. */
export async function repack(repo: Repository, ...flags: string[]): Promise<void> {
  await git(repo, ["repack", "-a", "-d", "-l", "-q", "--keep-unreachable", ...flags]);
}

/** The objects in the history of these commits that no ref, reflog or index reaches. */
export async function reachedOnlyFrom(repo: Repository, tips: readonly string[]) {
  const list = (...revisions: string[]) =>
    gitLines(repo, ["rev-list", "--objects", "--no-object-names", ...revisions]);
  const objects = new Set(await list(...tips));
  // `--not` would miss a file that two unrelated histories share.
  const reached = await list("--missing=allow-promisor", "--all", "--reflog", "--indexed-objects");
  for (const oid of reached) objects.delete(oid);
  return objects;
}

/** Removes just these objects: git packs them apart, repacks the rest, and their pack is deleted. */
export async function removeObjects(repo: Repository, objects: ReadonlySet<string>): Promise<void> {
  if (objects.size === 0) return;
  const folder = objectsPath(repo, "pack");
  const input = `${[...objects].join("\n")}\n`;
  const args = ["-c", "pack.packSizeLimit=0", "pack-objects", "--quiet", "--window=0"];
  const name = `pack-${await git(repo, [...args, join(folder, "pack")], { input })}`;
  await repack(repo, `--keep-pack=${name}.pack`);

  // These caches would go on naming the objects, which `git fsck` calls damage.
  const graphs = ["commit-graph", "commit-graphs"].map((each) => objectsPath(repo, "info", each));
  const hadGraph = graphs.some((path) => existsSync(path));
  for (const path of graphs) rmSync(path, { recursive: true, force: true });
  const files = listDirectory(folder).sort();
  // Sorted, the pack's index goes before the pack, and with it git's knowledge of the pack.
  for (const prefix of ["multi-pack-index", name]) {
    for (const file of files.filter((each) => each.startsWith(prefix))) {
      rmSync(join(folder, file), { recursive: true, force: true });
    }
  }
  if (hadGraph) await git(repo, ["commit-graph", "write", "--reachable", "--no-progress"]);
}
