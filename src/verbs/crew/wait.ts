import type { Context } from "../../flows/context.ts";
import { type AgentWaitRequest, type Answer, waitForAgents } from "../../flows/crew/wait.ts";
import { findHosted } from "../../flows/hosts/agents.ts";
import { locate } from "../../flows/scope.ts";
import { step } from "../../model/command.ts";
import { EXIT } from "../../model/errors.ts";
import { fullName } from "../../model/lookup.ts";
import { defineVerb } from "../define.ts";
import { workstream } from "../fields.ts";
import { nextLine } from "../views/layout.ts";

export function answerView({ status, outcome }: Answer) {
  const { agent, state, runs, lastText, lastError } = status;
  // What it said in an earlier run is no answer to this one.
  const isOver = ["done", "empty", "error"].includes(outcome);
  return {
    name: agent.name,
    workstream: agent.workstream,
    outcome,
    state,
    runs,
    lastText: isOver ? lastText : null,
    lastError: isOver ? lastError : null,
  };
}

type AnswerView = ReturnType<typeof answerView>;

const isAtDialog = ({ state }: AnswerView) => state === "needs_permission";

export function answerExit(answers: AnswerView[]): number {
  const has = (wanted: string) => answers.some(({ outcome }) => outcome === wanted);
  if (has("died")) return EXIT.died;
  if (answers.some(isAtDialog)) return EXIT.needsInput;
  if (has("timeout")) return EXIT.timeout;
  return has("error") ? EXIT.failure : EXIT.ok;
}

async function waitHere(context: Context, request: AgentWaitRequest) {
  const { answers, firing, timedOut } = await waitForAgents(context, request);
  return { agents: answers.map(answerView), firing: firing && answerView(firing), timedOut };
}

export type AgentsView = Awaited<ReturnType<typeof waitHere>>;

export default defineVerb({
  summary: "Wait for agents' runs to end, and print their answers",
  details:
    "An agent at rest gives its last answer at once. Exit 1 if a run stopped on an API error, 5 on a timeout, 6 if an agent died, and 7 if one waits at a dialog.",
  examples: ["agent wait worker-1 --after-runs 3", "agent wait worker-1 worker-2 --first"],
  input: {
    names: { type: "list", positional: true, required: true, names: "agent", help: "the agents" },
    first: { type: "flag", help: "stop when one of them has answered" },
    afterRuns: { type: "count", help: "wait for a later run than this; `send` gives the number" },
    timeout: { type: "duration", default: 600, help: "how long to wait; 0 is for ever" },
    workstream,
  },

  async run(context, input) {
    const agents = await Promise.all(
      input.names.map((name) => locate(context, "agent", { ...input, name })),
    );
    const request = { ...input, agents, timeoutMs: input.timeout * 1000 };
    if (!agents.some((agent) => findHosted(context, agent))) return waitHere(context, request);
    return (await import("../hosts/wait.ts")).waitAcrossHosts(context, request, waitHere);
  },

  text: ({ agents }) =>
    agents.map((agent) => [
      `${agent.name}: ${isAtDialog(agent) ? "waits at a dialog" : agent.outcome}`,
      agent.lastError ?? agent.lastText,
      isAtDialog(agent) && nextLine(step("answer it", "agent attach", fullName(agent, agent))),
      agent.outcome === "died" &&
        nextLine(step("start it again", "agent resume", fullName(agent, agent))),
    ]),

  exitCode: ({ agents, firing }) => answerExit(firing ? [firing] : agents),
});
