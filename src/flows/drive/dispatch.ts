import { resolve } from "node:path";
import { withoutRepositoryVariables } from "../../git/run.ts";
import { activeTasks, ceilingOf, rivalOf } from "../../model/dispatch.ts";
import { asMuError, MuError, usageError } from "../../model/errors.ts";
import { splitName } from "../../model/names.ts";
import { readyTasks } from "../../model/queries.ts";
import type { Task } from "../../model/task.ts";
import { Context, closeSession, openSession } from "../context.ts";
import { reap } from "../crew/reap.ts";
import { chooseWorkstream, locate, readTask, readWorkstream } from "../scope.ts";
import { pull } from "../share/publish.ts";
import { briefAgent } from "./launch.ts";
import { checkHiring, type Hiring, hire } from "./pool.ts";
import { recoverSeats } from "./recover.ts";

export interface DispatchRequest extends Omit<Hiring, "exec"> {
  workstream?: string | undefined;
  /** Each is `TASK` or `TASK=REPO`. None means the ready tasks. */
  tasks?: string[] | undefined;
  limit: number;
  scout?: boolean;
}

export interface Dispatched {
  task: string;
  workstream: string | null;
  /** The repository, if another was named. */
  repo: string | null;
  agent: string | null;
  ok: boolean;
  error: MuError | null;
}

/** One task, and the repository that holds it. */
interface Order {
  context: Context;
  name: string;
  repo: string | null;
}

/** One wave. A task that cannot be launched is left as it was, and the others still are. */
export async function dispatch(context: Context, request: DispatchRequest) {
  checkHiring(context, request);
  const elsewhere = new Map<string, Context>();
  try {
    const named: Order[] = [];
    for (const text of request.tasks ?? []) named.push(await orderFor(context, text, elsewhere));
    const { orders, total } =
      named.length > 0
        ? { orders: named.slice(0, request.limit), total: named.length }
        : await readyOrders(context, request);
    return { items: await launchAll(orders, request, named.length > 0), total };
  } finally {
    for (const { session } of elsewhere.values()) await closeSession(session);
  }
}

async function orderFor(context: Context, text: string, elsewhere: Map<string, Context>) {
  const [, name = "", path] = /^([^=]*)(?:=(.*))?$/s.exec(text) ?? [];
  const malformed = (why: string) =>
    usageError("bad_pair", `${JSON.stringify(text)} is not TASK or TASK=REPO: ${why}`);
  if (name === "" || path === "") throw malformed("one side is empty.");
  splitName("task", name);
  if (path === undefined) return { context, name, repo: null };
  const repo = resolve(context.session.cwd, path.replace(/^~(?=\/|$)/, context.env.HOME ?? "~"));
  if (!elsewhere.has(repo)) {
    // The caller's workstream is one of its own repository.
    const { MU_WORKSTREAM: _ours, ...env } = withoutRepositoryVariables(context.env);
    const session = await openSession(repo, env);
    if (session.store instanceof MuError) throw malformed(`${repo} is not a git repository.`);
    elsewhere.set(repo, new Context(session, context.feedback));
  }
  return { context: elsewhere.get(repo) as Context, name, repo };
}

/** So that the tasks of dead workers, and those that other clones have added, can be taken. */
async function catchUp(context: Context, workstream: string): Promise<void> {
  await pull(context, [workstream]);
  await recoverSeats(context, workstream);
  await reap(context, workstream);
}

async function readyOrders(context: Context, request: DispatchRequest) {
  const workstream = await chooseWorkstream(context, request.workstream);
  await catchUp(context, workstream);
  const { state } = await readWorkstream(context, workstream);
  const active = activeTasks(state);
  const room = Math.min(request.limit, (ceilingOf(state) ?? Infinity) - active.length);
  const ready = readyTasks(state).tasks.filter(({ umbrella }) => !umbrella);
  const chosen: Task[] = [];
  for (const task of ready) {
    if (chosen.length < room && !rivalOf(task, [...active, ...chosen])) chosen.push(task);
  }
  const orders = chosen.map(({ name }) => ({ context, name: `${workstream}/${name}`, repo: null }));
  return { orders, total: ready.length };
}

/** Claims go in the order given, so that is who wins a ground. Agents then start side by side. */
async function launchAll(orders: Order[], request: DispatchRequest, mustCatchUp: boolean) {
  const caughtUp = new Set<string>();
  const launches: Promise<Dispatched>[] = [];
  for (const { context, name, repo } of orders) {
    const item: Dispatched = {
      task: name,
      workstream: null,
      repo,
      agent: null,
      ok: true,
      error: null,
    };
    const failed = (error: unknown) => ({
      ...item,
      agent: null,
      ok: false,
      error: asMuError(error),
    });
    await new Promise<void>((claimed) => {
      const launch = async () => {
        const located = await locate(context, "task", { name, workstream: request.workstream });
        const { workstream } = located;
        Object.assign(item, { task: located.name, workstream });
        const place = `${workstream} ${repo}`;
        if (mustCatchUp && !caughtUp.has(place)) await catchUp(context, workstream);
        caughtUp.add(place);
        const { task } = await readTask(context, located);
        const hired = await hire(context, workstream, task, request);
        await briefAgent(context, hired, task, { scout: request.scout, onClaim: claimed });
        return { ...item, agent: hired.seat.name };
      };
      launches.push(launch().catch(failed).finally(claimed));
    });
  }
  return Promise.all(launches);
}
