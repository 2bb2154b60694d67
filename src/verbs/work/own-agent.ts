import { agentName } from "../fields.ts";

export const ownAgent = {
  ...agentName,
  required: false,
  help: "the agent, or workstream/agent; yourself unless given",
} as const;
