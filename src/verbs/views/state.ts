import { listAgents } from "../../crew/records.ts";
import type { Context } from "../../flows/context.ts";
import { step } from "../../model/command.ts";
import {
  blockedTasks,
  countTasks,
  listTasks,
  type Page,
  unlandedTasks,
} from "../../model/queries.ts";
import { oneLine, plural } from "../../model/text.ts";
import { blockerCount, MANY_BLOCKERS } from "../../model/wide-task.ts";
import { bestTasks } from "../../store/index/best-tasks.ts";
import { newestEntries } from "../../store/log.ts";
import type { Version } from "../../store/version.ts";
import type { Lines } from "../define.ts";
import { hostedViews } from "../hosts/routes.ts";
import type { AgentView } from "./agent.ts";
import { agentRows } from "./agent-rows.ts";
import { mayLand } from "./landing.ts";
import { indent, isoTime, nextLine } from "./layout.ts";
import { logRows, logView } from "./log.ts";
import { nameOf, type TaskView, taskRows, taskView } from "./task.ts";

const SHOWN = 10;
const SHOWN_IN_TEXT = 5;
const WIDTH = 78;

/** With no agent, none of the crew's code loads. */
async function crewView(context: Context, workstream: string): Promise<AgentView[]> {
  if (listAgents(context.repo, workstream).length === 0) return [];
  const [{ crewStatus }, { agentViews }] = await Promise.all([
    import("../../flows/crew/agents.ts"),
    import("./agent.ts"),
  ]);
  return agentViews(context, await crewStatus(context, workstream));
}

export async function stateView(context: Context, version: Version) {
  const { store } = context;
  const { workstream, state } = version;
  const views = ({ tasks }: Page) =>
    tasks.map((task) =>
      Object.assign(taskView(version, task, { maxBlockers: MANY_BLOCKERS }), {
        blockerCount: blockerCount(task),
      }),
    );
  const unlanded = unlandedTasks(state, SHOWN);
  const conflicts = state.conflicts();
  const recent = await newestEntries(store, version, SHOWN_IN_TEXT);
  return {
    workstream,
    counts: { ...countTasks(state), conflicts: conflicts.length },
    agents: [
      ...(await crewView(context, workstream)),
      ...(await hostedViews(context, "state", workstream)),
    ],
    inProgress: views(listTasks(state, { substates: ["active"] }, 2 * SHOWN)),
    ready: views(await bestTasks(store, version, SHOWN)),
    blocked: views(blockedTasks(state, SHOWN)),
    triage: views(listTasks(state, { substates: ["triage"] }, SHOWN)),
    landable: views(unlanded),
    mayLand: unlanded.tasks.some((task) => mayLand(state, task)),
    conflicts: conflicts
      .slice(0, SHOWN)
      .map(({ id, task, reason, at }) => ({ id, task, reason, at: isoTime(at) })),
    recent: recent.reverse().map(({ text: _text, ...entry }) => logView(workstream, entry)),
  };
}

export function stateText(view: Awaited<ReturnType<typeof stateView>>): Lines {
  const { workstream, counts } = view;
  const fit = (lines: string[]) =>
    indent(
      lines.map((line) =>
        line.length > WIDTH ? `${line.slice(0, WIDTH - 1).toWellFormed()}…` : line,
      ),
    );
  const section = (heading: string, rows: string[], total: number) =>
    total > 0 && [
      `${heading} (${rows.length < total ? `${rows.length} of ` : ""}${total})`,
      fit(rows),
    ];
  const tasks = (heading: string, items: TaskView[], total: number, shown = SHOWN_IN_TEXT) =>
    section(heading, taskRows(items.slice(0, shown), { phase: false }), total);

  const [best] = view.ready;
  const next = view.mayLand
    ? step("ship what is done", "land", "-w", workstream)
    : best && step("take the best task", "task claim", nameOf(best));
  return [
    `${workstream}: ${plural(counts.total, "task")}; ${counts.open} open, ${counts.inProgress} in progress, ${counts.closed} closed`,
    section("Agents", agentRows(view.agents.slice(0, 2 * SHOWN)), view.agents.length),
    tasks("In progress", view.inProgress, counts.inProgress, 2 * SHOWN),
    tasks("Ready", view.ready, counts.ready),
    tasks("Blocked", view.blocked, counts.blocked),
    tasks("Triage", view.triage, counts.triage),
    tasks("Done, not landed", view.landable, counts.landable),
    section(
      "Sync conflicts",
      view.conflicts.map(({ reason }) => oneLine(reason)),
      counts.conflicts,
    ),
    view.recent.length > 0 && ["Recent", fit(logRows(view.recent))],
    next && nextLine(next),
  ];
}
