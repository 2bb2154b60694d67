import type { Settings } from "../config/settings.ts";
import { listRefs, readRef } from "../git/refs.ts";
import { withoutCredentials } from "../git/remote.ts";
import type { Repository } from "../git/repository.ts";
import { hashText } from "../model/names.ts";
import { LOCAL_REFS } from "../store/format.ts";

const SHARED_REFS = "refs/mu/";
/** Where a host that takes only branches keeps what others keep under `refs/mu/`. */
export const BRANCH_REFS = "refs/heads/mu-state/";

/** The remote that tasks are shared with, and what this clone last saw there. */
export class Peer {
  /** Safe to print. */
  readonly label: string;
  /** It is one of git's remotes, not a bare URL or path. */
  readonly isNamed: boolean;
  usesBranches: boolean;
  /** Holds the tracking refs. */
  readonly folder: string;

  constructor(
    readonly repo: Repository,
    settings: Settings,
    readonly address: string,
  ) {
    // An ssh user's name is part of the address, and no secret.
    this.label = /^ssh:\/\/[^/:@]+@[^@]*$/.test(address) ? address : withoutCredentials(address);
    this.isNamed = settings.remotes().includes(address);
    this.usesBranches =
      settings.flag("mu.branches") &&
      [address, this.label].includes(settings.get("mu.remote") ?? "");
    const readable = this.label.replace(/\W+/g, "-").slice(-40);
    this.folder = `${LOCAL_REFS}remotes/${readable}-${hashText(this.label).toString(16)}/`;
  }

  /** The remote's name for one of our refs. */
  remoteRef(ref: string, usesBranches = this.usesBranches): string {
    return usesBranches ? BRANCH_REFS + ref.slice(SHARED_REFS.length) : ref;
  }

  trackingRef(ref: string, usesBranches = this.usesBranches): string {
    return `${this.folder}${usesBranches ? "branches" : "refs"}/${ref.slice(SHARED_REFS.length)}`;
  }

  lastSeen(ref: string): Promise<string | null> {
    return readRef(this.repo, this.trackingRef(ref));
  }

  lastSeenIn(folder: string, usesBranches = this.usesBranches): Promise<Map<string, string>> {
    return listRefs(this.repo, this.trackingRef(folder, usesBranches));
  }
}
