import { existsSync, statfsSync } from "node:fs";
import { basename, dirname, sep } from "node:path";
import { localPath } from "../../git/repository.ts";
import { listWorktrees } from "../../git/worktrees.ts";
import { shellStep, step } from "../../model/command.ts";
import { SCRATCH } from "../../model/names.ts";
import { formatBytes } from "../../model/size.ts";
import { isLive } from "../../model/state.ts";
import { plural } from "../../model/text.ts";
import { knownCloneId } from "../../store/clone-id.ts";
import { newestEntries } from "../../store/log.ts";
import { filesUnder, historyBytes, objectUsage, totalBytes } from "../../store/usage.ts";
import { listWorkspaces } from "../../workspace/records.ts";
import { listRescues } from "../history/rescued.ts";
import { type Check, type Finding, ok, orElse, problem, warning } from "./finding.ts";

const DAY_MS = 24 * 60 * 60 * 1000;
const IDLE_DAYS = 30;
/** Git packs by itself at 6,700, so this many means that it is not doing so. */
const MANY_LOOSE_OBJECTS = 10_000;
const LITTLE_ROOM = 100 * 1024 ** 2;
const WORTH_FORGETTING = 1024 ** 2;
const LARGEST_SHOWN = 3;

export const worktrees: Check = async ({ repo }, versions) => {
  const live = versions.flatMap(({ workstream, state }) => (isLive(state) ? workstream : []));
  const workspaces = listWorkspaces(repo);
  const findings = workspaces.flatMap(({ workstream, agent, path }) => {
    const name = `${workstream}/${agent}`;
    const free = step("free it, rescuing its work", "workspace free", name);
    if (!existsSync(path)) return warning(`The folder of workspace ${name} is gone.`, free);
    if (live.includes(workstream) || workstream === SCRATCH) return [];
    const finish = step("free them all", "workstream teardown", workstream, "--yes");
    return warning(`Workspace ${name} has outlived its workstream.`, finish);
  });

  const ourFolder = `-${knownCloneId(repo)?.slice(0, 8)}${sep}workspaces${sep}`;
  for (const { path } of await listWorktrees(repo)) {
    if (!path.includes(ourFolder) || workspaces.some((known) => known.path === path)) continue;
    findings.push(
      warning(
        `The worktree of ${basename(dirname(path))}/${basename(path)} belongs to no workspace.`,
        shellStep("see what it holds", "git", "-C", path, "log", "--oneline", "-5"),
        shellStep("remove it, if it is clean", "git", "worktree", "remove", path),
      ),
    );
  }
  return orElse(findings, plural(workspaces.length, "workspace"));
};

export const rescuedWork: Check = async (context) => {
  const { length } = await listRescues(context);
  if (length === 0) return [];
  const message = `${plural(length, "piece")} of rescued work to restore or drop.`;
  return [warning(message, step("see them", "rescue list"))];
};

export const disk: Check = async ({ repo }) => {
  const { bytes, loose } = await objectUsage(repo);
  const local = totalBytes(filesUnder(localPath(repo)));
  const { bavail, bsize } = statfsSync(repo.commonDir);
  const free = formatBytes(bavail * bsize);
  const findings: Finding[] = [];
  if (bavail * bsize < LITTLE_ROOM) {
    const see = shellStep("see the disk", "df", "-h", repo.commonDir);
    findings.push(problem(`Only ${free} is free on the repository's disk.`, see));
  }
  if (loose > MANY_LOOSE_OBJECTS) {
    findings.push(warning(`${loose} objects are not packed.`, step("pack them", "db compact")));
  }
  const used = `${formatBytes(bytes)} of git objects, ${formatBytes(local)} in mu/`;
  return [ok(`${used}, ${free} free`), ...findings];
};

export const idleWorkstreams: Check = async ({ store }, versions) => {
  const findings: Finding[] = [];
  for (const version of versions.filter(({ state }) => isLive(state))) {
    const [last] = await newestEntries(store, version, 1);
    const days = Math.floor((Date.now() - (last?.at ?? 0)) / DAY_MS);
    if (days < IDLE_DAYS) continue;
    const end = step("see what ending it would do", "workstream teardown", version.workstream);
    findings.push(warning(`Nothing has happened in ${version.workstream} for ${days} days.`, end));
  }
  return findings;
};

export const tornDown: Check = async ({ repo }, versions) => {
  const ended = [];
  for (const { workstream, tip, count, state } of versions) {
    if (tip && !isLive(state))
      ended.push({ workstream, count, bytes: await historyBytes(repo, [tip]) });
  }
  if (ended.length === 0) return [];
  const largest = ended.sort((a, b) => b.bytes - a.bytes).slice(0, LARGEST_SHOWN);
  const findings = largest
    .filter(({ bytes }) => bytes >= WORTH_FORGETTING)
    .map(({ workstream, count, bytes }) =>
      warning(
        `${workstream} is torn down, and keeps ${plural(count, "op")} in ${formatBytes(bytes)}.`,
        step("see what forgetting it would do", "db forget", workstream),
      ),
    );
  return orElse(
    findings,
    `${plural(ended.length, "workstream")}, ${formatBytes(totalBytes(ended))}`,
  );
};
