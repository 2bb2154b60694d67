import { step } from "../../model/command.ts";
import { notFound } from "../../model/errors.ts";
import { fullName } from "../../model/lookup.ts";
import { listTasks } from "../../model/queries.ts";
import { isClosed } from "../../model/task.ts";
import type { Version } from "../../store/version.ts";
import { Watcher } from "../../system/watch.ts";
import type { Context } from "../context.ts";
import { Owners, type StallPolicy } from "../crew/owners.ts";
import { HostedOwners } from "../hosts/owners.ts";
import { readTask, readWorkstream } from "../scope.ts";
import { Follower } from "../share/follow.ts";
import type { Assignment } from "../workspace/task-base.ts";

export interface WaitRequest extends StallPolicy {
  /** Undefined is every task in progress. */
  names: string[] | undefined;
  workstream: string | undefined;
  first: boolean;
  /** Zero waits for ever. */
  timeoutMs: number;
}

export interface Waited {
  firing: Assignment | null;
  closed: Assignment[];
  pending: Assignment[];
  timedOut: boolean;
}

/**
 * Gives a workstream's version now, and again each time that it changes. With `repeat` it also comes
 * about once a second, for a caller that shows what no ref holds.
 */
export async function* versionsOf(
  context: Context,
  flag: string | undefined,
  { repeat = false } = {},
): AsyncGenerator<Version> {
  const follower = await Follower.start(context);
  const watcher = new Watcher(context.store.watchedDirectories(), context.feedback.signal);
  try {
    const read = () => readWorkstream(context, flag);
    let last = await read().catch(() => follower.catchUp().then(read));
    follower.workstreams = [last.workstream];
    yield last;
    for (;;) {
      await watcher.wait();
      const version = await context.store.read(last.workstream);
      if (version.tip === last.tip && !repeat) continue;
      last = version;
      yield version;
    }
  } finally {
    watcher.close();
    await follower.close();
  }
}

export async function waitForTasks(context: Context, request: WaitRequest): Promise<Waited> {
  const deadline = request.timeoutMs ? Date.now() + request.timeoutMs : Number.POSITIVE_INFINITY;
  const follower = await Follower.start(context);
  const watcher = new Watcher(context.store.watchedDirectories(), context.feedback.signal);
  try {
    // Which tasks exist, or are in progress, may be news from another clone.
    const known = request.names && (await tasksToWatch(context, request).catch(() => undefined));
    if (!known) await follower.catchUp(deadline);
    let watched = known ?? (await tasksToWatch(context, request));
    follower.workstreams = [...new Set(watched.map(({ source }) => source.workstream))];
    const owners = new Owners(context, request);
    const hostedOwners = new HostedOwners(context, request);
    for (let round = 0; ; round++) {
      const closed = watched.filter(({ task }) => isClosed(task));
      const pending = watched.filter(({ task }) => !isClosed(task));
      const earliest = closed.toSorted((a, b) => a.task.progress.since - b.task.progress.since)[0];
      const firing = request.first ? (earliest ?? null) : null;
      const isOver = firing !== null || pending.length === 0;
      if (!isOver) await owners.check(pending);
      if (!isOver) await hostedOwners.check(pending);
      if (isOver || Date.now() >= deadline) return { firing, closed, pending, timedOut: !isOver };
      if (round === 0) await warmUp(context, pending[0]);
      await watcher.wait(deadline - Date.now());
      watched = await reread(context, watched);
    }
  } finally {
    watcher.close();
    await follower.close();
  }
}

/** A close wakes us before its writer has saved the index, so we will have to read it from git. */
async function warmUp({ store }: Context, watched: Assignment | undefined): Promise<void> {
  if (!watched) return;
  const { workstream, tip } = await store.read(watched.source.workstream);
  if (tip) await (await (await store.database()).records(workstream)).header(tip);
}

async function tasksToWatch(
  context: Context,
  { names, workstream }: WaitRequest,
): Promise<Assignment[]> {
  if (!names) {
    const source = await readWorkstream(context, workstream);
    return listTasks(source.state, { substates: ["active"] }).tasks.map((task) => ({
      source,
      task,
    }));
  }
  const found = new Map<string, Assignment>();
  for (const name of names) {
    const { version, task } = await readTask(context, { name, workstream });
    found.set(task.id, { source: version, task });
  }
  return [...found.values()];
}

async function reread({ store }: Context, watched: Assignment[]): Promise<Assignment[]> {
  const versions = new Map<string, Version>();
  const now: Assignment[] = [];
  for (const old of watched) {
    const source = versions.get(old.source.workstream) ?? (await store.read(old.source.workstream));
    versions.set(source.workstream, source);
    const task = source === old.source ? old.task : source.state.task(old.task.id);
    if (!task) {
      const see = step("see what happened", "log", "-w", source.workstream);
      throw notFound(
        "task_not_found",
        `${fullName(source, old.task)} was deleted during the wait.`,
        see,
      );
    }
    now.push({ source, task });
  }
  return now;
}
