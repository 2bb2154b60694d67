import { readRef } from "../git/refs.ts";
import { localPath, type Repository } from "../git/repository.ts";
import { findCommit } from "../git/revisions.ts";
import { gitLines, tryGit } from "../git/run.ts";
import { shellStep } from "../model/command.ts";
import { notFound, remoteError, usageError } from "../model/errors.ts";
import { placeForRemote } from "./remote-place.ts";
import type { Settings } from "./settings.ts";

/** The branch that work lands on. */
export interface Target {
  /** The local branch's short name. */
  branch: string;
  /** Null if the branch has no upstream, and so is itself the target. */
  remote: string | null;
  /** The full name of the branch where it counts: on the remote, or here. */
  ref: string;
  /** The local ref that says where the target stood when last seen. */
  trackingRef: string;
  /** As users know it: `origin/main`, or `main`. */
  label: string;
}

export async function findTarget(repo: Repository, settings: Settings): Promise<Target> {
  const branch = settings.get("mu.target") ?? (await likelyTarget(repo));
  if (/^-|[\s~^:?*[\\]|\.\.|@\{/.test(branch)) {
    throw usageError("bad_setting", `mu.target must name a branch; got ${JSON.stringify(branch)}.`);
  }
  const local = `refs/heads/${branch}`;
  // A clone that has never checked the branch out, as in hosted CI, knows it only on origin.
  const isOnlyOnOrigin = async () =>
    settings.remotes().includes("origin") && !(await readRef(repo, local));
  const remote =
    settings.get(`branch.${branch}.remote`) ?? ((await isOnlyOnOrigin()) ? "origin" : undefined);
  if (!remote || remote === ".") {
    return { branch, remote: null, ref: local, trackingRef: local, label: branch };
  }
  const ref = settings.get(`branch.${branch}.merge`) ?? local;
  const upstream = ref.replace(/^refs\/heads\//, "");
  const isNamed = settings.remotes().includes(remote);
  const label = isNamed ? `${remote}/${upstream}` : upstream;
  const trackingRef = isNamed ? `refs/remotes/${label}` : "refs/mu/local/target";
  return { branch, remote, ref, trackingRef, label };
}

/** What `init` pins: the remote's default branch, `main`, `master`, or else the current branch. */
export async function likelyTarget(repo: Repository): Promise<string> {
  const pointee = async (ref: string) =>
    (await tryGit(repo, ["symbolic-ref", "--quiet", ref])).stdout.trim();
  const [remoteHead, head] = await Promise.all([
    pointee("refs/remotes/origin/HEAD"),
    pointee("HEAD"),
  ]);
  if (remoteHead) return remoteHead.replace("refs/remotes/origin/", "");
  for (const usual of ["main", "master"]) {
    if (await findCommit(repo, `refs/heads/${usual}`)) return usual;
  }
  const branches = head
    ? [head]
    : await gitLines(repo, ["for-each-ref", "--format=%(refname)", "refs/heads/"]);
  if (branches.length > 1) {
    throw usageError(
      "which_target",
      "HEAD is detached and there is no main or master, so name the target: git mu init --target BRANCH",
    );
  }
  return branches[0]?.replace("refs/heads/", "") ?? "main";
}

/** For a target that is local although the clone has a remote, which is seldom what was meant. */
export function upstreamAdvice(settings: Settings, { remote, branch }: Target): string | undefined {
  if (remote || !settings.remotes().includes("origin")) return undefined;
  const { command } = shellStep("", "git", "push", "--set-upstream", "origin", branch);
  return `${branch} has no upstream, so work lands in this clone only. To land on origin: ${command}`;
}

/** Where the target stood when last seen. Null before its first commit or push. */
export function knownTip(repo: Repository, target: Target): Promise<string | null> {
  return readRef(repo, target.trackingRef);
}

/** The known tip, or the local branch while the remote has none. */
export async function requireTip(repo: Repository, target: Target): Promise<string> {
  const tip =
    (await knownTip(repo, target)) ?? (await findCommit(repo, `refs/heads/${target.branch}`));
  if (tip) return tip;
  throw notFound(
    "no_target",
    `The target branch ${target.label} has no commit.`,
    shellStep("see which branch is the target", "git", "config", "mu.target"),
  );
}

/** Brings the tracking ref up to date. False if the remote does not have the branch. */
export async function fetchTarget(
  repo: Repository,
  settings: Settings,
  target: Target,
): Promise<boolean> {
  if (!target.remote) return true;
  const [{ DEFAULT_SILENCE_SECONDS, talkToRemote }, { pastRefLocks }, { withLock }] =
    await Promise.all([
      import("../git/remote.ts"),
      import("../git/stale-locks.ts"),
      import("../system/lock.ts"),
    ]);
  const flags = [
    "--verbose",
    "--progress",
    "--refmap=",
    "--no-tags",
    "--no-prune",
    "--no-write-fetch-head",
  ];
  const quiet = ["--no-recurse-submodules", "--no-auto-maintenance"];
  const args = [
    "fetch",
    ...flags,
    ...quiet,
    "--",
    target.remote,
    `+${target.ref}:${target.trackingRef}`,
  ];
  const silenceMs = settings.seconds("mu.timeout", DEFAULT_SILENCE_SECONDS) * 1000;
  const place = placeForRemote(repo, settings, target.remote);
  // Two fetches of one ref at once make one of them fail. A push moves it too, without this lock.
  const fetch = () =>
    withLock(localPath(repo, "locks", "fetch-target"), () =>
      talkToRemote(place, args, { silenceMs }),
    );
  const { exitCode, stderr } = await pastRefLocks(repo, () => [target.trackingRef], fetch);
  if (exitCode === 0) return true;
  if (stderr.includes("couldn't find remote ref")) return false;
  throw remoteError("remote_unreachable", `Could not fetch ${target.label}: ${stderr.trim()}`);
}
