import { checkText } from "../../model/limits.ts";
import { checkName, SCRATCH } from "../../model/names.ts";
import { oneLine } from "../../model/text.ts";
import { randomId } from "../../system/ids.ts";
import type { Context } from "../context.ts";
import { editTask, readTask } from "../scope.ts";
import { sendToAgent } from "./send.ts";
import { spawnAgent } from "./spawn.ts";
import { closeAgent } from "./stop.ts";
import { type Answer, waitForAgents } from "./wait.ts";

export interface DelegateRequest {
  text: string;
  name?: string | undefined;
  cli?: string | undefined;
  command?: string | undefined;
  /** The task that gets the verdict, and the workstream to find it in. */
  record?: string | undefined;
  workstream?: string | undefined;
  keep: boolean;
  timeoutMs: number;
}

export interface Delegated extends Answer {
  /** Its pane is still there. */
  kept: boolean;
  verdict: string | null;
  recorded: boolean;
}

const ASK_FOR_VERDICT = "\n\nEnd your answer with a short block that starts with `VERDICT:`.";

/** From the last line that starts with the word, in bold or as a heading too, to the end. */
function verdictIn(answer: string): string | null {
  const start = [...answer.matchAll(/^[ \t#*_>-]*VERDICT[*_]*:/gm)].at(-1)?.index;
  return start === undefined ? null : answer.slice(start).trim();
}

/** Puts one question to a fresh agent. Only a clean finish closes its pane. */
export async function delegate(context: Context, request: DelegateRequest): Promise<Delegated> {
  const { record, workstream, cli, command } = request;
  const asksVerdict = record !== undefined && !request.text.includes("VERDICT:");
  const text = checkText(
    "prompt",
    checkText("prompt", request.text) + (asksVerdict ? ASK_FOR_VERDICT : ""),
  );
  const task = record === undefined ? undefined : { name: record, workstream };
  if (task) await readTask(context, task);

  const name = checkName("agent", request.name ?? `delegate-${randomId().slice(0, 6)}`);
  const agent = { workstream: SCRATCH, name };
  // A delegate that could delegate would have no bound on its numbers.
  await spawnAgent(context, { ...agent, cli, command, variables: { MU_DELEGATE: "0" } });
  const { runs: afterRuns } = await sendToAgent(context, { ...agent, text });
  const waited = await waitForAgents(context, {
    agents: [agent],
    afterRuns,
    timeoutMs: request.timeoutMs,
  });
  const [answer] = waited.answers as [Answer];

  const verdict = answer.outcome === "done" ? verdictIn(answer.status.lastText ?? "") : null;
  if (task && verdict) {
    await editTask(context, task, "task.note", (plan, found) => {
      plan.note(found, { kind: "verdict", author: name, content: verdict });
      plan.summary = `note ${found.name}: ${oneLine(verdict, 60)}`;
    });
  } else if (task)
    context.feedback.warn(`${name} gave no VERDICT: block, so nothing was recorded.`);
  const kept = request.keep || !["done", "empty"].includes(answer.outcome);
  if (!kept) await closeAgent(context, agent);
  return { ...answer, kept, verdict, recorded: !!task && !!verdict };
}
