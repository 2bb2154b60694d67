import { agentStep } from "../../crew/errors.ts";
import { type Step, step } from "../../model/command.ts";
import { GAVE_UP, isSetback } from "../../model/dispatch.ts";
import type { MuError } from "../../model/errors.ts";
import { fullName, type NamedState } from "../../model/lookup.ts";
import { dependentsOf, listTasks, unlandedTasks } from "../../model/queries.ts";
import { isClosed, type Task } from "../../model/task.ts";
import { oneLine, someOf } from "../../model/text.ts";
import type { Lander } from "./lander.ts";
import type { Claim } from "./survey.ts";

/** Something that only a person can do. */
export interface Need {
  kind: "error" | "stalled" | "claimed" | "gave_up" | "parked" | "triage" | "red_target" | "held";
  task: string | null;
  message: string;
  nextSteps: Step[];
}

export const errorNeed = (task: string | null, { message, nextSteps }: MuError): Need => ({
  kind: "error",
  task,
  message: task ? `${task} could not be started. ${message}` : message,
  nextSteps,
});

export function claimNeeds(source: NamedState, claims: readonly Claim[]): Need[] {
  return claims.map(({ task, status }) => {
    const owner = oneLine(task.progress.owner?.name ?? "someone", 64);
    const release = step("give it to another worker", "task release", fullName(source, task));
    if (!status) {
      const message = `${task.name} is claimed by ${owner}, whom this run cannot see at work.`;
      return { kind: "claimed", task: task.name, message, nextSteps: [release] };
    }
    const answer = oneLine(status.lastError ?? status.lastText ?? "", 400);
    const message =
      status.state === "needs_permission"
        ? `${owner} waits at a dialog, on ${task.name}.`
        : `${owner} stopped without closing ${task.name}${answer ? `: ${answer}` : "."}`;
    const attach = agentStep("answer it in its pane", "attach", status.agent);
    return { kind: "stalled", task: task.name, message, nextSteps: [attach, release] };
  });
}

/** What someone has set aside needs nobody, unless other work waits on it. */
export function asideNeeds(source: NamedState): Need[] {
  const { state } = source;
  return listTasks(state, { substates: ["parked", "triage"] }).tasks.flatMap((task): Need[] => {
    const name = fullName(source, task);
    const notes = state.notes(task.id);
    const why = notes.findLast(({ kind }) => kind === GAVE_UP || kind === "parked");
    const isParked = task.progress.substate === "parked";
    const resume = step("let it be worked on", isParked ? "task unpark" : "task accept", name);
    if (isParked && why?.kind === GAVE_UP) {
      const last = oneLine(notes.findLast(isSetback)?.content ?? "", 200);
      const message = `${task.name}: ${oneLine(why.content, 80)} The last: ${last}`;
      const read = step("read why", "task notes", name);
      return [{ kind: "gave_up", task: task.name, message, nextSteps: [read, resume] }];
    }
    const waiting = dependentsOf(state, task).filter(waitsForWork);
    if (waiting.length === 0) return [];
    const names = someOf(waiting.map((each) => each.name));
    const message = `${task.name} is ${isParked ? "parked" : "in triage"}, and blocks ${names}.`;
    return [
      { kind: isParked ? "parked" : "triage", task: task.name, message, nextSteps: [resume] },
    ];
  });
}

const waitsForWork = (task: Task) => !isClosed(task) && task.progress.substate === "todo";

export function landingNeeds(source: NamedState, { last, failure }: Lander): Need[] {
  const { tasks } = unlandedTasks(source.state);
  if (tasks.length === 0) return [];
  if (failure) {
    const message = `Nothing can land. ${failure.error.message}`;
    return [{ ...errorNeed(null, failure.error), message }];
  }
  if (last?.stopped) {
    const land = step("once it is mended", "land", "-w", source.workstream);
    const kind = last.stopped.cause === "red_target" ? "red_target" : "held";
    return [{ kind, task: null, message: last.stopped.message, nextSteps: [land] }];
  }
  return tasks.map((task) => {
    const { branch } = task.progress;
    const reason = branch
      ? `waits on branch ${branch}; merge that into ${last?.target}`
      : (last?.held.find(({ name }) => name === task.name)?.reason ?? "has not landed");
    const see = step("see it", "task show", fullName(source, task));
    return { kind: "held", task: task.name, message: `${task.name}: ${reason}.`, nextSteps: [see] };
  });
}
