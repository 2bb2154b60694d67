import { placeForRemote } from "../config/remote-place.ts";
import type { Settings } from "../config/settings.ts";
import { fetchTarget, knownTip, type Target } from "../config/target.ts";
import { talkToRemote } from "../git/remote.ts";
import { inWorktree, type Repository } from "../git/repository.ts";
import { type GitPlace, tryGit } from "../git/run.ts";
import { listWorktrees } from "../git/worktrees.ts";
import { shellStep } from "../model/command.ts";
import { conflictError, remoteError } from "../model/errors.ts";

/** The user's own pre-push hook may run a test suite in silence. */
const SILENCE_MS = 60 * 60 * 1000;

/** Where the branch is now, by its remote's word. Null if it does not exist. */
export async function presentTip(
  repo: Repository,
  settings: Settings,
  branch: Target,
): Promise<string | null> {
  return (await fetchTarget(repo, settings, branch)) ? knownTip(repo, branch) : null;
}

/** Another branch, in the place where the target is. */
export function branchBeside({ remote, trackingRef }: Target, branch: string): Target {
  const ref = `refs/heads/${branch}`;
  if (!remote) return { branch, remote, ref, trackingRef: ref, label: branch };
  const isNamed = trackingRef.startsWith("refs/remotes/");
  const label = isNamed ? `${remote}/${branch}` : branch;
  return {
    branch,
    remote,
    ref,
    label,
    trackingRef: isNamed ? `refs/remotes/${label}` : "refs/mu/local/branch",
  };
}

/** Fast-forwards a branch from `from` to `commit`. False if it had moved meanwhile. */
export async function deliver(
  repo: Repository,
  settings: Settings,
  branch: Target,
  { from, commit }: { from: string | null; commit: string },
  signal?: AbortSignal,
): Promise<boolean> {
  const refusal = branch.remote
    ? await push(
        placeForRemote(repo, settings, branch.remote),
        branch.remote,
        branch,
        commit,
        signal,
      )
    : await moveHere(repo, branch, commit);
  if (!refusal) return true;
  // A connection may drop after the remote has taken the push.
  const now = await presentTip(repo, settings, branch).catch(() => from);
  if (now === from) throw refusal;
  return now === commit;
}

async function push(
  place: GitPlace,
  remote: string,
  { ref, label }: Target,
  commit: string,
  signal?: AbortSignal,
) {
  const notMirrored = /^[\w.-]+$/.test(remote) ? ["-c", `remote.${remote}.mirror=false`] : [];
  const args = [
    ...notMirrored,
    "push",
    "--porcelain",
    "--no-follow-tags",
    "--",
    remote,
    `${commit}:${ref}`,
  ];
  const { exitCode, stdout, stderr } = await talkToRemote(place, args, {
    silenceMs: SILENCE_MS,
    signal,
  });
  if (exitCode === 0) return undefined;
  const status = /^!\t.*\t(.*)$/m.exec(stdout)?.[1] ?? "";
  const said =
    `${stderr.replace(/^(hint:|error: failed to push).*\n?/gm, "").trim()}\n${status}`.trim();
  return remoteError("push_refused", `Could not push to ${label}; nothing has landed.\n${said}`);
}

async function moveHere(repo: Repository, { ref, label }: Target, commit: string) {
  const checkout = (await listWorktrees(repo)).find(({ branch }) => branch === ref);
  const merge = [
    "merge",
    "--ff-only",
    "--no-autostash",
    "--no-overwrite-ignore",
    "--no-squash",
    "--quiet",
  ];
  // Unlike update-ref, a fetch refuses a branch that is being rebased or bisected.
  const fetch = [
    "fetch",
    "--no-tags",
    "--no-write-fetch-head",
    "--no-auto-maintenance",
    "--no-recurse-submodules",
  ];
  const { exitCode, stderr } = checkout
    ? await tryGit(inWorktree(repo, checkout.path), [...merge, commit])
    : await tryGit(repo, [...fetch, ".", `${commit}:${ref}`]);
  if (exitCode === 0) return undefined;
  return conflictError(
    "target_busy",
    `Could not move ${label}; nothing has landed, and your files are untouched.\n${stderr.trim()}`,
    shellStep(
      "see what is in the way",
      "git",
      "-C",
      checkout?.path ?? repo.cwd,
      "status",
      "--short",
    ),
  );
}
