import { gitUser, type Settings } from "../config/settings.ts";
import type { ObjectReader } from "../git/objects.ts";
import { requireLive } from "../model/lookup.ts";
import { SCRATCH } from "../model/names.ts";
import type { Op } from "../model/op.ts";
import { Plan } from "../model/plan.ts";
import { oneLine, printable } from "../model/text.ts";
import { randomId } from "../system/ids.ts";
import { withLock } from "../system/lock.ts";
import { cloneId } from "./clone-id.ts";
import { workstreamRef } from "./format.ts";
import type { Store } from "./store.ts";
import { packNowAndThen } from "./upkeep.ts";
import { keepRecent, stateAfter, type Version } from "./version.ts";
import { filesAfter } from "./write-delta.ts";

/** Who writes, as part of which command. */
export interface Writer {
  store: Store;
  settings: Settings;
  actor: string;
  group: string;
}

export interface Edit<T> {
  /** The verb, such as `task.claim`. */
  intent: string;
  /** Checks the rules and makes the changes. It may run more than once, so it does nothing else. */
  apply(plan: Plan): T;
  /** For the few ops that may meet a workstream that does not exist or was torn down. */
  anyLife?: boolean;
  /** For a merge: our tip, and the number of ops that only it holds. */
  merging?: { tip: string; count: number };
}

export interface Prepared<T> {
  result: T;
  /** The base itself, if the edit changed nothing. */
  version: Version;
}

const SUMMARY_LENGTH = 160;

/** Applies an edit to the tip of a workstream. When this resolves, the write is on disk. */
export function write<T>(writer: Writer, workstream: string, edit: Edit<T>): Promise<T> {
  return withWriteLock(writer.store, workstream, async () => {
    // The swap decides; the lock only saves retries.
    for (;;) {
      const base = await writer.store.read(workstream);
      const { result, version } = await prepare(writer, base, edit);
      if (version === base || (await advance(writer, base.tip, version))) return result;
    }
  });
}

/** Never hold it across the network, a gate or a wait. */
export function withWriteLock<T>(store: Store, workstream: string, action: () => Promise<T>) {
  return withLock(store.lockPath(workstream), action);
}

/** Builds the commit for an edit on any version, and moves no ref. */
export async function prepare<T>(
  writer: Writer,
  base: Version,
  edit: Edit<T>,
  reader?: ObjectReader,
): Promise<Prepared<T>> {
  const { store, settings, actor, group } = writer;
  const { workstream, tip } = base;
  const clone = await cloneId(store.repo);
  const plan = new Plan(workstream, base.state, {
    id: randomId(),
    group,
    actor,
    clone,
    at: Date.now(),
  });
  if (!edit.anyLife) requireLive(base);
  if (!edit.anyLife && workstream === SCRATCH) plan.begin();
  const implied = plan.changes.length;
  const result = edit.apply(plan);
  if (plan.changes.length === implied && !plan.line && !edit.merging)
    return { result, version: base };

  const op: Op = {
    ...plan.op,
    intent: edit.intent,
    generation: plan.state.workstream.life?.generation ?? 0,
    count: base.count + (edit.merging?.count ?? 0) + 1,
    summary: oneLine(plan.summary || edit.intent, SUMMARY_LENGTH),
    ...plan.line,
    changes: plan.changes,
  };
  const delta = plan.state.delta();
  const database = await store.database();
  const objects = (reader ?? database.objects).remembering();
  const content = {
    parents: [tip ?? [], edit.merging?.tip ?? []].flat(),
    files: await filesAfter(objects, tip, op, delta),
    message: `${printable(op.summary)}\n`,
    author: { name: actor, email: gitUser(settings, store.repo).email, at: op.at },
  };
  const commit = await database.writeCommit(settings, content, objects);

  const { changes: _changes, ...header } = op;
  const recent =
    base.recent && !edit.merging ? keepRecent([{ ...header, commit }, ...base.recent]) : null;
  const version = {
    workstream,
    tip: commit,
    count: op.count,
    state: stateAfter(base, delta),
    recent,
  };
  return { result, version };
}

/** Moves a workstream's ref to a version, if it still points at `from`. */
export async function advance(
  { store, settings }: Pick<Writer, "store" | "settings">,
  from: string | null,
  version: Version,
  { indexLater = false } = {},
): Promise<boolean> {
  const database = await store.database();
  const ref = workstreamRef(version.workstream);
  if (!(await database.moveRefs(settings, { ref, from, to: version.tip }))) return false;
  if (indexLater) store.rememberSoon(version);
  else store.remember(version);
  packNowAndThen(store.repo, settings, version.count);
  return true;
}
