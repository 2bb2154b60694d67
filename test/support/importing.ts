import { Draft } from "../../src/model/draft.ts";
import { applyBacklog } from "../../src/model/import/apply.ts";
import { readBeads } from "../../src/model/import/beads.ts";
import { readNative } from "../../src/model/import/native.ts";
import { Plan } from "../../src/model/plan.ts";
import { allTasks, readyTasks } from "../../src/model/queries.ts";
import { EMPTY_STATE } from "../../src/model/state.ts";
import { noteView, taskView } from "../../src/verbs/views/task.ts";

export const NOW = Date.parse("2026-06-01T00:00:00Z");

export const jsonLines = (records) => records.map((each) => `${JSON.stringify(each)}\n`).join("");

let ops = 0;

/** Imports text or records in memory, into an empty workstream or on top of an earlier result. */
export function imported(file, { beads = false, onto = { plan: null } } = {}) {
  const id = `${++ops}`.padStart(8, "0").padEnd(16, "0");
  const op = { id, group: id, clone: id, actor: "me", at: NOW };
  const plan = new Plan("app", onto.plan?.state ?? new Draft(EMPTY_STATE), op);
  const text = typeof file === "string" ? file : jsonLines(file);
  const backlog = beads ? readBeads(text, NOW) : readNative(text, { intent: "", command: "" });
  const report = applyBacklog(plan, backlog);
  const tasks = allTasks(plan.state).map((task) => ({
    ...taskView(plan, task),
    notes: plan.state.notes(task.id).map(noteView),
  }));
  const ready = readyTasks(plan.state).tasks.map(({ name }) => name);
  return { plan, report, tasks, ready: ready.sort() };
}
