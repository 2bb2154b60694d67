import type { Court } from "../../gate/judge.ts";
import { messageOf } from "../../model/errors.ts";
import { cloneDirectory } from "../../workspace/places.ts";
import type { Context } from "../context.ts";
import { isOffline, openLink, publish, sharedRemote } from "../share/publish.ts";
import { prepareWorktree } from "../workspace/prepare-worktree.ts";
import { openLedger } from "./gate-ledger.ts";

/** All that it takes to run gates for this tip of the target, or the one last seen. */
export async function openCourt(context: Context, tip?: string | null): Promise<Court> {
  return {
    ...(await openLedger(context, tip)),
    database: await context.store.database(),
    actor: await context.actor(),
    // No workstream's name starts with a dot.
    folder: await cloneDirectory(context.repo, ".gates"),
    prepare: (path, settings) => prepareWorktree(context, path, settings),
    feedback: context.feedback,
  };
}

/** Sends the gate records to the remotes that the user has named, and to no other. */
export async function publishRecords(context: Context, workstreams: string[] = []): Promise<void> {
  await publish(context, workstreams);
  const remote = (await context.settings()).get("mu.gateremote");
  if (!remote || remote === (await sharedRemote(context)) || (await isOffline(context))) return;
  await pushRecordsTo(context, remote).catch((error) => {
    context.feedback.signal?.throwIfAborted();
    context.feedback.warn(`The gate records did not reach mu.gateRemote. ${messageOf(error)}`);
  });
}

/** Gate records only: no task goes with them. */
export async function pushRecordsTo(context: Context, remote: string): Promise<void> {
  const [link, { pushAll }] = await Promise.all([
    openLink(context, remote),
    import("../../sync/exchange.ts"),
  ]);
  await pushAll(link, []);
  const [problem] = link.problems.values();
  if (problem) throw problem;
}
