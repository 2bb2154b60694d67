import { type Hosted, hostLabel, listHosted } from "../../crew/hosted.ts";
import { step } from "../../model/command.ts";
import { conflictError } from "../../model/errors.ts";
import { fullName } from "../../model/lookup.ts";
import type { Context } from "../context.ts";
import type { Located } from "../scope.ts";

/** A call from another machine goes no further, or two clones that follow each other would loop. */
export const hostedAgents = ({ repo, session }: Context, workstream?: string): Hosted[] =>
  session.visitor ? [] : listHosted(repo, workstream);

export const findHosted = (context: Context, { workstream, name }: Located): Hosted | undefined =>
  hostedAgents(context, workstream).find((agent) => agent.name === name);

/** Names that a worker of this clone may not have, since they stand for agents on other machines. */
export const namesElsewhere = ({ repo, session }: Context, workstream: string): string[] => [
  ...listHosted(repo, workstream).map(({ name }) => name),
  ...(session.visitor?.names ?? []),
];

export function refuseIfHosted(context: Context, agent: Located): void {
  const hosted = findHosted(context, agent);
  if (!hosted) return;
  throw conflictError(
    "agent_exists",
    `${agent.name} is the name of an agent in ${hostLabel(hosted.host)}.`,
    step("end it", "agent close", fullName(agent, agent)),
  );
}
