import { rmSync } from "node:fs";
import { gitUser } from "../../config/settings.ts";
import { setAsideDamagedObjects } from "../../git/damage.ts";
import { messageOf } from "../../model/errors.ts";
import { requireLive } from "../../model/lookup.ts";
import type { Op } from "../../model/op.ts";
import { cloneId } from "../../store/clone-id.ts";
import { findDrift } from "../../store/drift.ts";
import { FILES } from "../../store/format.ts";
import { foldLog } from "../../store/history.ts";
import { advance, type Writer, withWriteLock } from "../../store/transaction.ts";
import { emptyVersion } from "../../store/version.ts";
import { filesAfter } from "../../store/write-delta.ts";
import { randomId } from "../../system/ids.ts";
import type { Context } from "../context.ts";
import { backUpBefore, PLAN_REFS, refsUnder } from "./backup.ts";
import { requireNoDrift } from "./compact.ts";

/** Makes the index again, and the stored state too wherever it disagrees with the log. */
export async function rebuild(context: Context, only: string | undefined) {
  const { repo, store, feedback } = context;
  const tips = await store.tips();
  if (only && !tips.has(only)) requireLive(emptyVersion(only));
  setAsideDamagedObjects(repo);
  let backup: string | null = null;
  try {
    backup = backUpBefore(repo, "rebuild", await refsUnder(repo, PLAN_REFS));
  } catch (error) {
    // A damaged object stops a backup, and is what a rebuild is for. It only adds a commit.
    feedback.warn(`Going on without a backup. ${messageOf(error)}`);
  }

  const workstreams = [];
  for (const name of only ? [only] : tips.keys()) {
    feedback.progress(`Replaying the log of ${name}`);
    const drift = await findDrift(store, name);
    if (drift?.in === "stored state") await rewriteState(await context.writer(), name);
    if (drift?.in !== "log") await rewriteIndex(context, name);
    workstreams.push({ name, mended: drift?.in ?? null });
  }
  await requireNoDrift(context, backup, only);
  return { workstreams, backup };
}

async function rewriteIndex({ store }: Context, workstream: string): Promise<void> {
  const tip = (await store.tips()).get(workstream);
  if (!tip) return;
  const version = await (await store.database()).versionAt(emptyVersion(workstream), tip);
  rmSync(store.indexDirectory(workstream), { recursive: true, force: true });
  store.remember(version);
}

/** Appends an op that changes nothing, in a commit whose state owes nothing to its parent's. */
function rewriteState(writer: Writer, workstream: string): Promise<void> {
  const { store, settings, actor, group } = writer;
  return withWriteLock(store, workstream, async () => {
    const database = await store.database();
    for (;;) {
      const tip = (await store.tips()).get(workstream);
      if (!tip) return;
      const state = await foldLog(store, workstream, tip);
      const op: Op = {
        id: randomId(),
        group,
        intent: "rebuild",
        actor,
        clone: await cloneId(store.repo),
        at: Date.now(),
        generation: state.workstream.life?.generation ?? 0,
        count: (await (await database.records(workstream)).header(tip)).count + 1,
        summary: "rebuild the state from the log",
        changes: [],
      };
      const emptied = Object.values(FILES).map((name) => [name, null] as const);
      const delta = { ...state.delta(), workstream: state.workstream };
      const commit = await database.writeCommit(settings, {
        parents: [tip],
        files: new Map([...emptied, ...(await filesAfter(database.objects, null, op, delta))]),
        message: `${op.summary}\n`,
        author: { name: actor, email: gitUser(settings, store.repo).email, at: op.at },
      });
      const version = await database.versionAt(emptyVersion(workstream), commit);
      if (await advance(writer, tip, version)) return;
    }
  });
}
