import { rmSync } from "node:fs";
import { localPath, type Repository } from "../git/repository.ts";
import { checkName } from "../model/names.ts";
import { listDirectory, readJson, writeJson } from "../system/files.ts";

/** A clone on another machine. */
export interface Host {
  /** As ssh takes it. */
  name: string;
  /** Absolute, or from the home there. */
  path: string;
}

/** An agent that lives in a clone on another machine, which knows all the rest about it. */
export interface Hosted {
  workstream: string;
  name: string;
  host: Host;
}

type Named = Omit<Hosted, "host">;

const recordPath = (repo: Repository, { workstream, name }: Named): string =>
  localPath(
    repo,
    "hosted",
    checkName("workstream", workstream),
    `${checkName("agent", name)}.json`,
  );

export const hostLabel = ({ name, path }: Host): string => `${name}:${path}`;

export function listHosted(repo: Repository, only?: string): Hosted[] {
  const workstreams = only ? [only] : listDirectory(localPath(repo, "hosted")).sort();
  return workstreams.flatMap((workstream) =>
    listDirectory(localPath(repo, "hosted", workstream))
      .filter((file) => file.endsWith(".json"))
      .sort()
      .flatMap((file) => readJson<Hosted>(localPath(repo, "hosted", workstream, file)) ?? []),
  );
}

export function saveHosted(repo: Repository, { workstream, name, host }: Hosted): void {
  writeJson(recordPath(repo, { workstream, name }), { workstream, name, host });
}

export function forgetHosted(repo: Repository, agent: Named): void {
  rmSync(recordPath(repo, agent), { force: true });
}
