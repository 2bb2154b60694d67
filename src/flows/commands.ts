import { step } from "../model/command.ts";
import { notFound, usageError } from "../model/errors.ts";
import { groupBy } from "../model/group-by.ts";
import type { Op, OpHeader } from "../model/op.ts";
import { ALL } from "../model/queries.ts";
import { someOf } from "../model/text.ts";
import { changesOf } from "../store/history.ts";
import { findOps } from "../store/index/log-index.ts";
import { newestEntries } from "../store/log.ts";
import type { Version } from "../store/version.ts";
import type { Context } from "./context.ts";
import { readLogged } from "./history/log.ts";

/** The list of commands is made from at least this many of each workstream's newest ops. */
const LISTED_OPS = 50;

/** A command may merge on its way, but the changes of that merge are other commands'. */
const isReversible = ({ intent, text }: OpHeader) =>
  intent !== "sync.merge" && intent !== "rebuild" && text === undefined;

async function versionsIn(context: Context, workstream: string | undefined): Promise<Version[]> {
  return workstream ? [await readLogged(context, workstream)] : context.store.readAll();
}

/** The latest commands that can be undone, newest first. */
export async function recentCommands(context: Context, only: string | undefined, limit: number) {
  const entries = [];
  for (const version of await versionsIn(context, only)) {
    const newest = await newestEntries(context.store, version, Math.max(LISTED_OPS, 5 * limit));
    for (const entry of newest.filter(isReversible)) {
      entries.push({ ...entry, workstream: version.workstream });
    }
  }
  entries.sort((a, b) => b.at - a.at);
  return [...groupBy(entries, ({ group }) => group).values()].flatMap((ops) =>
    ops[0] ? { ...ops[0], ops: ops.length } : [],
  );
}

/** The ops of one command in each workstream that it changed, newest first. */
export async function findCommand(context: Context, prefix: string, only: string | undefined) {
  const { store } = context;
  const see = step("list the latest commands", "undo");
  if (!/^[0-9a-f]{4,16}$/.test(prefix)) {
    const shown = JSON.stringify(prefix.slice(0, 40));
    throw usageError("bad_group", `${shown} is not a group. Give 4 to 16 of its hex digits.`, see);
  }
  const groups = new Set<string>();
  const opsIn = new Map<string, Op[]>();
  for (const version of await versionsIn(context, only)) {
    const { workstream } = version;
    const records = await (await store.database()).records(workstream);
    const ops: Op[] = [];
    for (const stored of (await findOps(store, version, { group: prefix }, ALL)).ops) {
      groups.add(stored.op.group);
      if (stored.parents.length > 1) continue;
      ops.push({ ...stored.op, changes: await changesOf(records, stored) });
    }
    if (ops.length > 0)
      opsIn.set(
        workstream,
        ops.sort((a, b) => b.count - a.count),
      );
  }
  const [group, ...others] = groups;
  if (!group) throw notFound("group_not_found", `No command has the group ${prefix}.`, see);
  if (others.length > 0) {
    throw usageError("ambiguous", `${prefix} could be any of ${someOf([...groups])}.`, see);
  }
  if ([...opsIn.values()].flat().some(({ changes }) => changes.length > 0)) return { group, opsIn };
  throw usageError(
    "not_reversible",
    `${group} only merged or added a line to the log, so it has nothing to undo.`,
    see,
  );
}
