import { existsSync } from "node:fs";
import { isHookActive } from "../../gate/hooks.ts";
import { inWorktree } from "../../git/repository.ts";
import { git } from "../../git/run.ts";
import { listWorktrees } from "../../git/worktrees.ts";
import { shellStep, step } from "../../model/command.ts";
import { plural, shortId, someOf } from "../../model/text.ts";
import { targetBaseline, unverifiedOnTarget } from "../ship/verify.ts";
import { type Check, ok, problem, warning } from "./finding.ts";

/** The oldest that the tests run on. */
const OLDEST_GIT = [2, 39] as const;

export const tools: Check = async ({ repo }) => {
  const version = /\d[\d.]*\d/.exec(await git(repo, ["version"]))?.[0] ?? "";
  const [major = 0, minor = 0] = version.split(".").map(Number);
  if ((major - OLDEST_GIT[0] || minor - OLDEST_GIT[1]) >= 0) {
    return [ok(`git ${version}, Node ${process.versions.node}`)];
  }
  const message = `git ${version} is too old. Install ${OLDEST_GIT.join(".")} or later.`;
  return [problem(message, shellStep("see which git runs", "command", "-v", "git"))];
};

export const hooks: Check = async ({ repo }) => {
  if (!repo.workTree && (await isHookActive(repo, "pre-receive"))) {
    return [ok("pre-receive is active")];
  }
  const all = await listWorktrees(repo);
  const paths = all.flatMap(({ path, bare }) => (!bare && existsSync(path) ? path : []));
  if (paths.length === 0) {
    const install = step("install it", "hooks install", "--server");
    return [warning("No pre-receive hook guards the target.", install)];
  }
  const active = await Promise.all(
    paths.map((path) => isHookActive({ ...repo, ...inWorktree(repo, path) })),
  );
  const [first, ...others] = paths.filter((_, i) => !active[i]);
  if (!first) return [ok(`pre-push is active in ${plural(paths.length, "worktree")}`)];
  const install = step("install it", "hooks install");
  if (!active.includes(true)) return [warning("No pre-push hook guards the target.", install)];
  const find = ["git", "-C", first, "config", "--show-origin", "--get-regexp", "hook"];
  const message = `The pre-push hook does not run in ${someOf([first, ...others], 3)}.`;
  return [problem(message, shellStep("find the setting that overrides it", ...find), install)];
};

export const target: Check = async (context) => {
  const baseline = await targetBaseline(context);
  if (!baseline) return [];
  if (baseline.gates.length === 0) {
    return [warning("The target has no gate, so nothing can land.", step("add one", "help init"))];
  }
  const commits = await unverifiedOnTarget(context);
  if (commits.length === 0) return [ok(`${shortId(baseline.commit)} passed its gates`)];
  return [
    problem(
      `The target ends in ${plural(commits.length, "unverified commit")}: ${someOf(commits.map(shortId), 4)}.`,
      step("gate its tip", "gate run", shortId(baseline.commit)),
      step("or see whether another clone has", "verify", shortId(baseline.commit), "--fetch"),
    ),
  ];
};
