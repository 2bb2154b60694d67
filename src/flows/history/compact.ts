import { rmSync } from "node:fs";
import { repack } from "../../git/packs.ts";
import { listRefs } from "../../git/refs.ts";
import { localPath, type Repository } from "../../git/repository.ts";
import { step } from "../../model/command.ts";
import { EXIT, MuError } from "../../model/errors.ts";
import { findDrift } from "../../store/drift.ts";
import { WORK_REFS, workRef } from "../../store/format.ts";
import type { Store } from "../../store/store.ts";
import { filesUnder, historyBytes, objectUsage } from "../../store/usage.ts";
import type { Version } from "../../store/version.ts";
import { headsInUse, landedHeads } from "../../sync/attempts.ts";
import type { Context } from "../context.ts";
import { backUpBefore, PLAN_REFS, refsUnder, withUpkeepLock } from "./backup.ts";

/** No write takes this long, so a temporary file this old was left by a kill. */
const ABANDONED_MS = 24 * 60 * 60 * 1000;

export function compact(context: Context, forReal: boolean) {
  const { repo, store, feedback } = context;
  const run = async () => {
    const versions = await store.readAll();
    const refs = await refsUnder(repo, PLAN_REFS);
    const [spareRefs, leftovers] = [await spareWorkRefs(store, versions), abandonedFiles(repo)];
    const preview = {
      ops: versions.reduce((sum, { count }) => sum + count, 0),
      bytes: await historyBytes(repo, [...refs.values()]),
      looseObjects: (await objectUsage(repo)).loose,
      spareRefs: spareRefs.length,
      leftoverFiles: leftovers.length,
    };
    if (!forReal) return { ...preview, compacted: false, bytesAfter: null, backup: null };

    feedback.progress("Backing up");
    const backup = backUpBefore(repo, "compact", refs);
    await (await store.database()).refs.update(...spareRefs.map((ref) => ({ ref, to: null })));
    for (const { path } of leftovers) rmSync(path, { force: true });
    feedback.progress("Packing");
    await repack(repo);
    await requireNoDrift(context, backup);
    const bytesAfter = await historyBytes(repo, [...refs.values()]);
    return { ...preview, compacted: true, bytesAfter, backup };
  };
  return forReal ? withUpkeepLock(context, run) : run();
}

/** Only work that has landed. An undo may yet need that of a deleted or reopened task. */
async function spareWorkRefs(store: Store, versions: Version[]): Promise<string[]> {
  const pinned = await listRefs(store.repo, WORK_REFS);
  const inUse = new Set(versions.flatMap(headsInUse));
  const landed = new Set(versions.flatMap(landedHeads));
  return [...landed].filter((head) => pinned.has(head) && !inUse.has(head)).map(workRef);
}

function abandonedFiles(repo: Repository) {
  return filesUnder(localPath(repo)).filter(
    ({ path, modified }) => /\.\d+\.tmp$/.test(path) && Date.now() - modified > ABANDONED_MS,
  );
}

export async function requireNoDrift(
  { store, feedback }: Context,
  backup: string | null,
  only?: string,
) {
  feedback.progress("Checking the history");
  // A git process that was kept may still have the old packs open.
  (await store.database()).objects.close();
  for (const workstream of only ? [only] : (await store.tips()).keys()) {
    const drift = await findDrift(store, workstream);
    if (!drift) continue;
    const kept = backup ? ` The backup is ${backup}.` : "";
    const message = `The ${drift.in} of ${workstream} is not sound: ${drift.detail}.${kept}`;
    throw new MuError(EXIT.timeout, "drift", message, [step("see more", "doctor", "--deep")]);
  }
}
