import { existsSync, rmSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseRefs, type Refs, writeBundle } from "../../git/bundle.ts";
import { localPath, type Repository } from "../../git/repository.ts";
import { gitLines } from "../../git/run.ts";
import { step } from "../../model/command.ts";
import { conflictError, notFound } from "../../model/errors.ts";
import { GATES_REF, RESCUE_REFS, WORK_REFS, WORKSTREAM_REFS } from "../../store/format.ts";
import { listDirectory } from "../../system/files.ts";
import { withLock } from "../../system/lock.ts";
import type { Context } from "../context.ts";

export const PLAN_REFS = [WORKSTREAM_REFS, GATES_REF];
/** Of the backups that `db compact` and `rebuild` take. Those of `db forget` are the only copy. */
const ROUTINE_BACKUPS_KEPT = 3;

export async function refsUnder(repo: Repository, patterns: readonly string[]): Promise<Refs> {
  const format = "--format=%(objectname) %(refname)";
  return parseRefs(await gitLines(repo, ["for-each-ref", format, ...patterns]));
}

/** Compacting, forgetting and restoring take turns, since each adds or removes whole packs. */
export function withUpkeepLock<T>({ repo, feedback }: Context, action: () => Promise<T>) {
  const options = { timeoutMs: 60 * 60_000, signal: feedback.signal };
  return withLock(localPath(repo, "locks", "upkeep"), action, options);
}

/** Everything that only this clone may hold: the plan, gate records, finished and rescued work. */
export async function backUp({ repo, session }: Context, file: string, overwrite: boolean) {
  const path = resolve(session.cwd, file);
  if (existsSync(path) && !(overwrite && statSync(path).isFile())) {
    const replace = statSync(path).isFile()
      ? [step("replace it", "db backup", file, "--force")]
      : [];
    throw conflictError("file_exists", `${file} already exists.`, ...replace);
  }
  const refs = await refsUnder(repo, [...PLAN_REFS, WORK_REFS, RESCUE_REFS]);
  if (refs.size === 0) throw notFound("nothing_stored", "There is nothing to back up yet.");
  writeBundle(repo, path, refs);
  const workstreams = [...refs.keys()].flatMap((ref) =>
    ref.startsWith(WORKSTREAM_REFS) ? ref.slice(WORKSTREAM_REFS.length) : [],
  );
  return { path, bytes: statSync(path).size, workstreams, refs: refs.size };
}

/** The backup that a verb takes before it acts. Null if there is nothing to save. */
export function backUpBefore(repo: Repository, verb: "compact" | "rebuild" | "forget", refs: Refs) {
  if (refs.size === 0) return null;
  const folder = localPath(repo, "backups");
  const path = join(folder, `${new Date().toISOString().replace(/[-:.]/g, "")}-${verb}.bundle`);
  writeBundle(repo, path, refs);
  const routine = listDirectory(folder).filter((name) => /-(compact|rebuild)\.bundle$/.test(name));
  for (const name of routine.sort().slice(0, -ROUTINE_BACKUPS_KEPT)) {
    if (join(folder, name) !== path) rmSync(join(folder, name), { force: true });
  }
  return path;
}
