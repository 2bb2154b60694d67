import { capture } from "../crew/tmux.ts";
import { lookAtQueue } from "../flows/board/queue.ts";
import { recentShifts } from "../flows/board/shifts.ts";
import type { Context } from "../flows/context.ts";
import { crewStatus } from "../flows/crew/agents.ts";
import { readWorkstream } from "../flows/scope.ts";
import { notFound } from "../model/errors.ts";
import { groupBy } from "../model/group-by.ts";
import { fullName, requireTask } from "../model/lookup.ts";
import { blockersOf, dependentsOf, listTasks } from "../model/queries.ts";
import type { Task } from "../model/task.ts";
import { newestEntries } from "../store/log.ts";
import type { Version } from "../store/version.ts";
import gateList from "../verbs/ship/gate-list.ts";
import taskDiff from "../verbs/ship/task-diff.ts";
import { agentView } from "../verbs/views/agent.ts";
import { logView } from "../verbs/views/log.ts";
import { noteView, taskView } from "../verbs/views/task.ts";
import { cardOf, graphOf, search } from "./cards.ts";

const ROWS = 50;
const GATE_RUNS = 24;
const SCREEN_LINES = 40;
const NOTE_CHARACTERS = 20_000;
const DIFF_CHARACTERS = 200_000;

interface Asked {
  context: Context;
  version: Version;
  query: URLSearchParams;
}

/** A name from a request is only ever looked up in the plan. What goes further is the plan's own. */
const askedTask = ({ version, query }: Asked) => requireTask(version, query.get("task") ?? "");

const cut = (text: string, limit: number) => ({
  text: text.slice(0, limit),
  more: Math.max(text.length - limit, 0),
});

/** All that the page can ask for. Each part is read alone, so a slow or broken one delays no other. */
const PANELS = {
  graph: async ({ version, query }: Asked) => ({
    workstream: version.workstream,
    tip: version.tip,
    ...graphOf(version.state, query.get("around")),
  }),

  search: async ({ version, query }: Asked) => search(version.state, query.get("q") ?? ""),

  async task(asked: Asked) {
    const [task, { state }] = [askedTask(asked), asked.version];
    const some = (tasks: Task[]) => ({
      cards: tasks.slice(0, ROWS).map((other) => cardOf(state, other)),
      total: tasks.length,
    });
    return {
      ...taskView(asked.version, task),
      ...cardOf(state, task),
      head: (state.task(task.reviews ?? task.id) ?? task).progress.work?.head ?? null,
      blockers: some(blockersOf(state, task)),
      dependents: some(dependentsOf(state, task)),
      notes: state.notes(task.id, ROWS).map((note) => ({
        ...noteView(note),
        content: cut(note.content, NOTE_CHARACTERS),
      })),
      noteCount: state.noteCount(task.id),
    };
  },

  async diff(asked: Asked) {
    const name = fullName(asked.version, askedTask(asked));
    const input = { name, all: true, stat: false, workstream: undefined };
    const { task, diff } = await taskDiff.run(asked.context, input);
    return { task, ...cut(diff, DIFF_CHARACTERS) };
  },

  async queue({ context, version }: Asked) {
    const { target, batch, arrived, held } = await lookAtQueue(context, version);
    const row = (task: Task, reason: string | null = null) => ({
      ...cardOf(version.state, task),
      commits: task.progress.work?.commits.length ?? 0,
      reason,
    });
    return {
      target,
      free: [
        ...batch.map(({ task }) => row(task)),
        ...arrived.map(({ candidate }) => row(candidate.task, "is on the target already")),
      ],
      held: held.map(({ name, reason }) => row(requireTask(version, name), reason)),
    };
  },

  async gates({ context }: Asked) {
    const { items } = await gateList.run(context, { limit: GATE_RUNS });
    return items.map(({ name, onTarget, runs }) => ({ name, onTarget, runs }));
  },

  async crew({ context, version }: Asked) {
    const agents = await Promise.all(
      (await crewStatus(context, version.workstream)).map(async (status) => {
        const { pane } = status.agent;
        const { name, cli, state, dead, since, tasks } = await agentView(context, status);
        const screen = (pane && (await capture(context.env, pane, SCREEN_LINES))) ?? "";
        const answer = state === "needs_input" && (status.lastError ?? status.lastText);
        const output = (answer || screen).trimEnd().split("\n").slice(-SCREEN_LINES);
        return { name, cli, state: dead ? ("dead" as const) : state, since, tasks, output };
      }),
    );
    const spawned = new Set(agents.flatMap(({ tasks }) => tasks));
    const running = listTasks(version.state, { substates: ["active"] }).tasks;
    const unspawned = running.filter(({ name }) => !spawned.has(name));
    const others = [...groupBy(unspawned, ({ progress }) => progress.owner?.name ?? "")];
    return {
      agents,
      others: others.map(([name, tasks]) => ({ name, tasks: tasks.map((task) => task.name) })),
    };
  },

  async timeline({ context, version }: Asked) {
    const entries = await newestEntries(context.store, version, ROWS);
    return {
      shifts: await recentShifts(context, version),
      events: entries.map(({ text: _text, ...entry }) => logView(version.workstream, entry)),
    };
  },
};

export type Panels = { [Name in keyof typeof PANELS]: Awaited<ReturnType<(typeof PANELS)[Name]>> };

export async function readPanel(context: Context, name: string, query: URLSearchParams) {
  if (!Object.hasOwn(PANELS, name)) throw notFound("no_page", "The board has no such page.");
  const version = await readWorkstream(context, query.get("w") ?? undefined);
  return PANELS[name as keyof Panels]({ context, version, query });
}
