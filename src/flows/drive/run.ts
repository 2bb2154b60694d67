import { listAgents } from "../../crew/records.ts";
import { isSetback } from "../../model/dispatch.ts";
import { usageError } from "../../model/errors.ts";
import { allTasks, countTasks } from "../../model/queries.ts";
import type { State } from "../../model/state.ts";
import { isClosed, unlandedWork } from "../../model/task.ts";
import { oneLine } from "../../model/text.ts";
import { Watcher } from "../../system/watch.ts";
import { Context } from "../context.ts";
import { chooseWorkstream, readWorkstream } from "../scope.ts";
import { Follower } from "../share/follow.ts";
import { publish } from "../share/publish.ts";
import { Foreman, type Orders } from "./foreman.ts";
import type { Need } from "./needs.ts";
import { checkHiring } from "./pool.ts";

export interface RunRequest extends Orders {
  workstream?: string | undefined;
  /** Zero is no limit. */
  timeoutMs: number;
  /** Ends the run as the timeout does: with its commands stopped and their tasks reopened. */
  stop?: AbortSignal | undefined;
}

export type RunOutcome = "drained" | "needs_person" | "timeout" | "stopped";

/** Dispatches, waits and lands until the graph is drained, or only a person can help. */
export async function run(outer: Context, request: RunRequest) {
  checkHiring(outer, request);
  if (request.workers === 0 || request.attempts === 0)
    throw usageError("usage", "--workers and --attempts must be at least 1.");
  const workstream = await chooseWorkstream(outer, request.workstream);
  const deadline = request.timeoutMs ? Date.now() + request.timeoutMs : Number.POSITIVE_INFINITY;
  const startedAt = Date.now();
  const ending = new AbortController();
  const warn = (message: string) => outer.feedback.warn(message);
  // The steps of many jobs at once would only flicker, so one line shows the whole.
  const context = new Context(outer.session, { warn, progress() {}, signal: ending.signal });

  const follower = await Follower.start(context);
  follower.workstreams = [workstream];
  const folders = [...context.store.watchedDirectories()];
  const watcher = new Watcher(folders, outer.feedback.signal);
  request.stop?.addEventListener("abort", watcher.wake);
  const foreman = new Foreman(context, workstream, request, watcher.wake);
  let [outcome, needs]: [RunOutcome, Need[]] = ["timeout", []];
  try {
    await follower.catchUp(deadline);
    while (Date.now() < deadline && !request.stop?.aborted) {
      const wasBusy = foreman.jobs.size > 0;
      const found = await foreman.look();
      outer.feedback.progress(foreman.progress);
      if (found) {
        [outcome, needs] = [found.length > 0 ? "needs_person" : "drained", found];
        break;
      }
      const agents = listAgents(context.repo, workstream).map(({ directory }) => directory);
      folders.splice(0, Infinity, ...context.store.watchedDirectories(), ...agents);
      if (!wasBusy || foreman.jobs.size > 0) await watcher.wait(deadline - Date.now());
    }
  } finally {
    ending.abort(new Error("The run was stopped."));
    await foreman.jobs.finish();
    watcher.close();
    await follower.close();
  }
  if (outcome === "timeout" && request.stop?.aborted) outcome = "stopped";
  // A killed run may have closed a task and not said so.
  await publish(outer, [workstream]);
  const { state } = await readWorkstream(outer, workstream);
  const { gateRuns } = foreman.lander;
  return {
    workstream,
    outcome,
    ...changesSince(startedAt, state),
    gateRuns,
    counts: countTasks(state),
    needs,
  };
}

/** What became of the plan meanwhile, by the work of any clone. */
function changesSince(startedAt: number, state: State) {
  const result = {
    landed: [] as string[],
    closed: [] as string[],
    sentBack: [] as { name: string; reason: string }[],
  };
  for (const task of allTasks(state)) {
    const { id, name, progress } = task;
    if (progress.since < startedAt) continue;
    if (progress.landed) result.landed.push(name);
    else if (isClosed(task) && !unlandedWork(task)) result.closed.push(name);
    for (const note of state.notes(id)) {
      if (!isSetback(note) || note.createdAt < startedAt) continue;
      result.sentBack.push({ name, reason: oneLine(note.content.split("\n")[0] ?? "", 120) });
    }
  }
  return result;
}
