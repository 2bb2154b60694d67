import { existsSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { requireWhole, unbundle } from "../../git/bundle.ts";
import { lostObjects, setAsideDamagedObjects } from "../../git/damage.ts";
import { localPath } from "../../git/repository.ts";
import { isAncestor } from "../../git/revisions.ts";
import { shellStep } from "../../model/command.ts";
import { failure, notFound, usageError } from "../../model/errors.ts";
import { NAME } from "../../model/names.ts";
import { GATES_REF, RESCUE_REFS, WORKSTREAM_REFS, workRef } from "../../store/format.ts";
import { advance, type Writer, withWriteLock } from "../../store/transaction.ts";
import { mergeGates } from "../../sync/gates.ts";
import { mergedVersion } from "../../sync/merge.ts";
import type { Context } from "../context.ts";
import { refsUnder, withUpkeepLock } from "./backup.ts";

/** Adds what a backup holds and this clone lacks. Nothing here is rewound or overwritten. */
export async function restore(context: Context, file: string) {
  const { repo, store, session } = context;
  const path = resolve(session.cwd, file);
  if (!existsSync(path)) throw notFound("file_not_found", `No file ${file}.`);
  const writer = await context.writer();

  return withUpkeepLock(context, async () => {
    setAsideDamagedObjects(repo);
    const lostBefore = await lostObjects(repo);
    const refs = await unbundle(repo, path);
    const tips = [...refs].flatMap(([ref, commit]) => {
      const name = ref.slice(WORKSTREAM_REFS.length);
      return ref.startsWith(WORKSTREAM_REFS) && NAME.test(name) ? { name, commit } : [];
    });
    const pins = [...refs].filter(
      ([ref, commit]) => ref === workRef(commit) || isRescue(ref, commit),
    );
    const gates = refs.get(GATES_REF);
    if (tips.length + pins.length === 0 && !gates) {
      throw usageError("bad_backup", `${file} is a git bundle, but no backup of git mu.`);
    }
    await requireWhole(repo, [...refs.values()]);
    const lost = await lostObjects(repo);
    const ours = await store.tips();
    for (const { name, commit } of tips) {
      if (lost.includes(ours.get(name) ?? "")) throw newerThanBackup(name, commit);
    }

    // Work first, so that no task ever names commits that nothing pins.
    const known = await refsUnder(repo, ["refs/mu/"]);
    const missing = pins.filter(([ref]) => !known.has(ref)).map(([ref, to]) => ({ ref, to }));
    await (await store.database()).refs.update(...missing);
    if (gates) await mergeGates(writer, gates);
    const workstreams = [];
    for (const { name, commit } of tips) {
      workstreams.push({ name, ...(await mergeUnder(writer, name, commit)) });
      rmSync(localPath(repo, "forgotten", name), { force: true });
    }
    return { workstreams, pinned: missing.length, repaired: lostBefore.length - lost.length, lost };
  });
}

const newerThanBackup = (workstream: string, commit: string) =>
  failure(
    "missing_object",
    `The last op of ${workstream} is corrupt, and this backup does not hold it. Try a later one.`,
    shellStep(
      "or go back to this backup, losing the ops since",
      ...["git", "update-ref", WORKSTREAM_REFS + workstream, commit],
    ),
  );

function isRescue(ref: string, commit: string): boolean {
  const [workstream = "", agent = ""] = ref.slice(RESCUE_REFS.length).split("/");
  const isNamed = NAME.test(workstream) && NAME.test(agent);
  return isNamed && ref === `${RESCUE_REFS}${workstream}/${agent}/${commit.slice(0, 12)}`;
}

/** A sync's merge, with this clone in the remote's place: where the two differ, ours stands. */
function mergeUnder(writer: Writer, workstream: string, commit: string) {
  const { store } = writer;
  return withWriteLock(store, workstream, async () => {
    for (;;) {
      const ours = await store.read(workstream);
      const { tip } = ours;
      if (tip && (await isAncestor(store.repo, commit, tip))) return { ops: 0, conflicts: 0 };
      const isBehind = !tip || (await isAncestor(store.repo, tip, commit));
      const { version } = isBehind
        ? await mergedVersion(writer, ours, commit)
        : await mergedVersion(writer, await (await store.database()).versionAt(ours, commit), tip);
      if (!(await advance(writer, tip, version))) continue;
      const known = new Set(ours.state.conflicts().map(({ id }) => id));
      const conflicts = version.state.conflicts().filter(({ id }) => !known.has(id)).length;
      return { ops: version.count - ours.count - Number(!isBehind), conflicts };
    }
  });
}
