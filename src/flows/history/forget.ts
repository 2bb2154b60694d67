import { existsSync, rmSync } from "node:fs";
import { reachedOnlyFrom, removeObjects } from "../../git/packs.ts";
import { localPath } from "../../git/repository.ts";
import { findCommit } from "../../git/revisions.ts";
import { step } from "../../model/command.ts";
import { conflictError } from "../../model/errors.ts";
import { requireLive } from "../../model/lookup.ts";
import { SCRATCH } from "../../model/names.ts";
import { isLive } from "../../model/state.ts";
import { plural } from "../../model/text.ts";
import { FILES, workstreamRef } from "../../store/format.ts";
import { withWriteLock } from "../../store/transaction.ts";
import { historyBytes, objectUsage } from "../../store/usage.ts";
import type { Version } from "../../store/version.ts";
import { readText, writeAtomically } from "../../system/files.ts";
import { listWorkspaces } from "../../workspace/records.ts";
import type { Context } from "../context.ts";
import { sharedRemote } from "../share/publish.ts";
import { unpublishedOps } from "../share/unpublished.ts";
import { backUpBefore, withUpkeepLock } from "./backup.ts";
import { requireNoDrift } from "./compact.ts";

/** It holds the tip that was forgotten, which a sync then passes over. */
const markerPath = ({ repo }: Context, workstream: string) =>
  localPath(repo, "forgotten", workstream);

/** Drops the history of torn-down workstreams from this clone. */
export function forget(context: Context, names: string[], forReal: boolean) {
  const { repo } = context;
  const run = async () => {
    const versions: (Version & { tip: string })[] = [];
    for (const name of names) versions.push(...(await forgettable(context, name)));
    const workstreams = [];
    for (const { workstream: name, tip, count: ops } of versions) {
      workstreams.push({ name, ops, bytes: await historyBytes(repo, [tip]) });
    }
    const preview = { workstreams, shared: (await sharedRemote(context)) !== undefined };
    if (!forReal) return { ...preview, forgotten: false, freedBytes: null, backup: null };

    const refs = new Map(versions.map(({ workstream, tip }) => [workstreamRef(workstream), tip]));
    const backup = backUpBefore(repo, "forget", refs);
    const before = await objectUsage(repo);
    for (const version of versions) await dropRef(context, version);
    await dropObjects(context, names);
    await requireNoDrift(context, backup);
    const freedBytes = Math.max(0, before.bytes - (await objectUsage(repo)).bytes);
    return { ...preview, forgotten: true, freedBytes, backup };
  };
  return forReal ? withUpkeepLock(context, run) : run();
}

/** None if it is forgotten already. */
async function forgettable(context: Context, name: string) {
  const version = await context.store.read(name);
  const { tip, state } = version;
  if (!tip && !existsSync(markerPath(context, name))) requireLive(version);
  if (!tip) return [];
  if (isLive(state) || listWorkspaces(context.repo, name).length > 0) {
    throw conflictError(
      "not_torn_down",
      `${name} ${isLive(state) ? "is live" : "still has workspaces"}, so it cannot be forgotten.`,
      step("see what ending it would do", "workstream teardown", name),
    );
  }
  // Any write makes scratch again, and would then lose to the remote's teardown.
  if (name === SCRATCH && (await sharedRemote(context))) {
    throw conflictError("shared_scratch", "A clone that shares its tasks cannot forget scratch.");
  }
  const unsent = await unpublishedOps(context, version);
  if (unsent === 0) return [{ ...version, tip }];
  throw conflictError(
    "unpublished",
    `The remote lacks the last ${plural(unsent, "op")} of ${name}, so a sync would bring it back.`,
    step("publish them", "sync"),
  );
}

function dropRef(context: Context, { workstream, tip }: Version): Promise<void> {
  const { store } = context;
  return withWriteLock(store, workstream, async () => {
    writeAtomically(markerPath(context, workstream), `${tip}\n`);
    const { refs } = await store.database();
    if (!(await refs.update({ ref: workstreamRef(workstream), from: tip, to: null }))) {
      rmSync(markerPath(context, workstream));
      throw conflictError("workstream_changed", `${workstream} changed just now, so it is kept.`);
    }
    rmSync(store.indexDirectory(workstream), { recursive: true, force: true });
  });
}

/** By the markers, so that a second run finishes what a killed one began. */
async function dropObjects(context: Context, names: string[]): Promise<void> {
  const found = await Promise.all(names.map((name) => forgottenTip(context, name)));
  const tips = found.filter((tip) => tip !== null);
  if (tips.length === 0) return;
  const doomed = await reachedOnlyFrom(context.repo, tips);
  // Every workstream has this same file, and a write under way may be counting on it.
  const { objects } = await context.store.database();
  for (const tip of tips) doomed.delete((await objects.root(tip)).get(FILES.format)?.oid ?? "");
  await removeObjects(context.repo, doomed);
}

async function forgottenTip(context: Context, workstream: string): Promise<string | null> {
  const tip = readText(markerPath(context, workstream))?.trim();
  return tip ? findCommit(context.repo, tip) : null;
}

/**
 * Other clones still have a shared workstream that this one forgot. Made again from nothing, it
 * would lose to their teardown at the next sync, so it carries on from their history.
 */
export async function recallIfShared(context: Context, workstream: string): Promise<void> {
  const tip = (await sharedRemote(context)) && (await forgottenTip(context, workstream));
  const { refs } = await context.store.database();
  if (tip) await refs.update({ ref: workstreamRef(workstream), from: null, to: tip });
  rmSync(markerPath(context, workstream), { force: true });
}
