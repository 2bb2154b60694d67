import { closeAgent } from "../../flows/crew/stop.ts";
import { locate } from "../../flows/scope.ts";
import { usageError } from "../../model/errors.ts";
import { someOf } from "../../model/text.ts";
import { findWorkspace } from "../../workspace/records.ts";
import { defineVerb } from "../define.ts";
import { agentName, workstream } from "../fields.ts";
import { toAgent } from "../hosts/routes.ts";
import { rescueLine } from "../views/workspace.ts";

export default defineVerb({
  summary: "End an agent, and reopen its tasks",
  details: "Its workspace stays as it is, until `workspace free`.",
  examples: ["agent close worker-1"],
  input: {
    name: agentName,
    forget: { type: "flag", help: "for an agent on another machine: only drop the record of it" },
    workstream,
  },

  elsewhere: toAgent("agent close"),

  async run(context, input) {
    const located = await locate(context, "agent", input);
    if (input.forget) throw usageError("usage", `${located.name} is not on another machine.`);
    const closed = await closeAgent(context, located);
    return {
      ...located,
      closed: closed !== null,
      reopened: closed?.reopened.map(({ task }) => task.name) ?? [],
      rescued: closed?.rescued ?? null,
      workspace: findWorkspace(context.repo, located.workstream, located.name)?.path ?? null,
    };
  },

  text: ({ name, closed, reopened, rescued }) => [
    closed ? `Closed ${name}.` : `No agent ${name} to close.`,
    reopened.length > 0 && `Reopened ${someOf(reopened)}.`,
    rescueLine(rescued),
  ],
});
