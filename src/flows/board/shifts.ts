import { listTasks } from "../../model/queries.ts";
import type { Progress, Substate } from "../../model/task.ts";
import { changesOf, walkOps } from "../../store/history.ts";
import type { Version } from "../../store/version.ts";
import type { Context } from "../context.ts";

const OPS_READ = 400;
const RUNNING_READ = 200;

/** One claim, from when it was made until it ended. */
export interface Shift {
  task: string;
  owner: string;
  from: number;
  /** Null while it lasts. */
  to: number | null;
  /** What the task became. */
  outcome: Substate;
}

/** The claims that stand, and those that the latest ops ended. Oldest first. */
export async function recentShifts({ store }: Context, version: Version): Promise<Shift[]> {
  const { workstream, tip, state } = version;
  if (!tip) return [];
  const shifts = new Map<string, Shift>();
  // An undo can bring a claim back, so only the newest word on each counts.
  const record = (id: string, claim: Progress, to: number | null, outcome: Substate) => {
    const [task, key] = [state.task(id)?.name, `${id}.${claim.stamp}`];
    if (!task || !claim.owner || shifts.has(key)) return;
    shifts.set(key, { task, owner: claim.owner.name, from: claim.since, to, outcome });
  };

  for (const { id, progress } of listTasks(state, { substates: ["active"] }, RUNNING_READ).tasks) {
    record(id, progress, null, "active");
  }
  const records = await (await store.database()).records(workstream);
  const latest = ["--first-parent", `--max-count=${OPS_READ}`, tip];
  for await (const batch of walkOps(store, workstream, latest)) {
    // An import ends no work that was done here, and may be huge.
    for (const stored of batch.filter(({ op }) => op.intent !== "task.import")) {
      for (const change of await changesOf(records, stored)) {
        if (change.kind !== "field" || change.field !== "progress") continue;
        const { id, before, after, at = stored.op.at } = change;
        if (before.substate === "active") record(id, before, at, after.substate);
      }
    }
  }
  return [...shifts.values()].sort((a, b) => a.from - b.from);
}
