import { workstreamRef } from "../../store/format.ts";
import { opsAfter } from "../../store/unseen.ts";
import type { Version } from "../../store/version.ts";
import { Peer } from "../../sync/peer.ts";
import type { Context } from "../context.ts";
import { sharedRemote } from "./publish.ts";

/** How many of a workstream's ops the remote lacked when last seen. None if nothing is shared. */
export async function unpublishedOps(context: Context, version: Version): Promise<number> {
  const remote = await sharedRemote(context);
  if (!remote) return 0;
  const peer = new Peer(context.repo, await context.settings(), remote);
  const theirs = await peer.lastSeen(workstreamRef(version.workstream));
  return theirs ? (await opsAfter(context.store, version, [theirs])).ops.length : version.count;
}
