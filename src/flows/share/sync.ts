import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Settings } from "../../config/settings.ts";
import { editConfig } from "../../git/edit-config.ts";
import { withoutCredentials } from "../../git/remote.ts";
import { shellStep, step } from "../../model/command.ts";
import { type MuError, notFound, remoteError, usageError } from "../../model/errors.ts";
import { WORKSTREAM_REFS } from "../../store/format.ts";
import { pushAll } from "../../sync/exchange.ts";
import { ALL_PATTERNS, type Link, type WorkstreamConflict } from "../../sync/link.ts";
import type { Context } from "../context.ts";
import { openLink, warnOfConflicts } from "./publish.ts";

export interface SyncRequest {
  /** A git remote's name, a URL or a path. It becomes `mu.remote`. */
  remote?: string | undefined;
  repair?: boolean | undefined;
  /** Keep the refs under `refs/heads/` there, from now on. */
  branches?: boolean | undefined;
}

export interface Synced {
  remote: string;
  /** Numbers of ops. */
  pulled: number;
  pushed: number;
  /** Those that are new to this clone. */
  conflicts: WorkstreamConflict[];
  /** The workstreams or refs that were left out, each with the cause. The rest did sync. */
  problems: { name: string; error: MuError }[];
}

/** Fetches, merges and pushes every workstream, the gate records and unlanded work. */
export async function syncAll(context: Context, request: SyncRequest = {}): Promise<Synced> {
  const settings = await context.settings();
  const address = request.remote ? addressOf(context, settings, request.remote) : chosen(settings);
  const link = await openLink(context, address);
  context.feedback.progress(`Syncing with ${link.peer.label}`);

  await link.inTurn(async () => {
    if (request.repair) await (await import("../../sync/repair.ts")).refetch(link);
    // The merge will meet any fault again, and report it.
    await Promise.all([link.fetch(ALL_PATTERNS), link.readAhead().catch(() => {})]);
    if (request.branches) await useBranches(link);
    await remember(context, settings, link);
  });
  await pushAll(link, undefined).catch((error) => {
    warnOfConflicts(context, link);
    throw error;
  });

  const { peer, pulled } = link;
  const pushed = await link.countPushed();
  const problems = [...link.problems].map(([name, error]) => ({ name, error }));
  return { remote: peer.label, pulled, pushed, conflicts: [...link.conflicts.values()], problems };
}

function chosen(settings: Settings): string {
  const remote = settings.get("mu.remote");
  if (remote && (/[/:]/.test(remote) || settings.remotes().includes(remote))) return remote;
  if (remote) {
    const message = `mu.remote is ${remote}, and this repository no longer has a remote of that name.`;
    throw remoteError("remote_unreachable", message, ...waysToShare(settings));
  }
  throw usageError(
    "no_remote",
    "No task data leaves this clone until you name the remote to share it with.",
    ...waysToShare(settings),
  );
}

function waysToShare(settings: Settings) {
  const names = settings.remotes().sort((a, b) => Number(b === "origin") - Number(a === "origin"));
  if (names.length === 0)
    return [shellStep("see how to add a remote", "git", "remote", "add", "-h")];
  return names.slice(0, 4).map((name) => step(`share with ${name}`, "sync", name));
}

function addressOf({ session }: Context, settings: Settings, remote: string): string {
  if (settings.remotes().includes(remote) || /^[^/]+:/.test(remote)) return remote;
  // Later commands run from other folders.
  const path = resolve(session.cwd, remote);
  if (existsSync(path) || existsSync(`${path}.git`)) return path;
  throw notFound(
    "remote_not_found",
    `${JSON.stringify(remote)} is not a remote of this repository, a URL or a path.`,
    ...waysToShare(settings),
  );
}

async function useBranches({ peer }: Link): Promise<void> {
  if (!peer.usesBranches && (await peer.lastSeenIn(WORKSTREAM_REFS)).size > 0) {
    throw usageError(
      "has_refs",
      `${peer.label} already holds tasks under refs/mu/, and a second copy would split the plan.`,
      step("go on with those", "sync", peer.label),
    );
  }
  peer.usesBranches = true;
}

/** Only once the remote has answered, so that a mistyped one changes nothing. */
async function remember(context: Context, settings: Settings, { peer }: Link): Promise<void> {
  const set = async (key: string, value: string) => {
    await editConfig(context.repo, ["--replace-all", key, value]);
    context.forgetSettings();
  };
  if (peer.usesBranches !== settings.flag("mu.branches")) {
    await set("mu.branches", `${peer.usesBranches}`);
  }
  const old = settings.get("mu.remote");
  if (old === peer.address || old === peer.label) return;
  await set("mu.remote", peer.label);
  if (old)
    context.feedback.warn(`mu.remote was ${withoutCredentials(old)}; it is now ${peer.label}.`);
  if (peer.label !== peer.address) {
    context.feedback.warn(
      "The URL's credentials were not saved. Give them to a credential helper.",
    );
  }
}
