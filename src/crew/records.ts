import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { localPath, type Repository } from "../git/repository.ts";
import { listDirectory, readJson, writeJson } from "../system/files.ts";
import type { Pane } from "./tmux.ts";

/** What this clone knows of one agent that it spawned. */
export interface Agent {
  name: string;
  workstream: string;
  /** `pi`, `claude`, `codex`, or any other key. */
  cli: string;
  /** A shell command, without the arguments that attach us to it. */
  command: string;
  cwd: string;
  /** Holds this record, the agent's activity and the prompts held for it. */
  directory: string;
  /** Random, and new at each start. The pane carries it, since pane ids repeat across servers. */
  launch: string;
  startedAt: number;
  /** Null until tmux has made it. */
  pane: Pane | null;
  /** Where pi's extension listens. */
  control: string | null;
  /** The tasks that were reopened when it died, each with the stamp that this gave it. */
  reaped: { workstream: string; id: string; stamp: string }[];
  /** What `resume` has yet to tell it. */
  owed?: "brief" | "carry-on" | undefined;
}

export const agentDirectory = (repo: Repository, workstream: string, name: string): string =>
  localPath(repo, "agents", workstream, name);

export const agentIn = (directory: string): Agent | undefined => {
  const record = readJson<Agent>(join(directory, "agent.json"));
  // The repository may have been moved since.
  return record && { ...record, directory };
};

export const findAgent = (repo: Repository, workstream: string, name: string) =>
  agentIn(agentDirectory(repo, workstream, name));

export function listAgents(repo: Repository, only?: string): Agent[] {
  const workstreams = only ? [only] : listDirectory(localPath(repo, "agents")).sort();
  return workstreams.flatMap((workstream) =>
    listDirectory(localPath(repo, "agents", workstream))
      .sort()
      .flatMap((name) => findAgent(repo, workstream, name) ?? []),
  );
}

export function saveAgent(agent: Agent): Agent {
  writeJson(join(agent.directory, "agent.json"), agent);
  return agent;
}

export function removeControlSocket({ control }: Agent): void {
  if (control) rmSync(dirname(control), { recursive: true, force: true });
}

export function forgetAgent(agent: Agent): void {
  removeControlSocket(agent);
  rmSync(join(agent.directory, "agent.json"), { force: true });
  rmSync(agent.directory, { recursive: true, force: true, maxRetries: 3 });
}
