import { placeForRemote } from "../config/remote-place.ts";
import type { Settings } from "../config/settings.ts";
import { complaint, type RemoteOptions, talkToRemote } from "../git/remote.ts";
import { NO_HOOKS } from "../git/run.ts";
import { lockedRefsIn, pastRefLocks } from "../git/stale-locks.ts";
import { step } from "../model/command.ts";
import { type MuError, remoteError } from "../model/errors.ts";
import { WORK_REFS, WORKSTREAM_REFS } from "../store/format.ts";
import type { Store } from "../store/store.ts";
import type { Peer } from "./peer.ts";

export interface Offer {
  /** By its local name. */
  ref: string;
  /** Null deletes it. */
  to: string | null;
  /** What the remote must hold for the push to count. Undefined is anything. */
  lease?: string | null;
}

export interface Answer extends Offer {
  /** `unknown`: the connection broke once the commits had been sent. */
  outcome: "taken" | "raced" | "refused" | "unknown";
  reason: string;
}

const configured = (...settings: string[]) => settings.flatMap((setting) => ["-c", setting]);

/** The user's transport and credentials apply. These keep the rest of their settings out. */
const FETCH = [
  ...configured("core.fsync=objects", "core.fsyncMethod=batch", "core.logAllRefUpdates=false"),
  ...["fetch", "--progress", "--refmap=", "--prune", "--no-tags", "--no-filter"],
  ...["--no-write-fetch-head", "--no-write-commit-graph", "--no-auto-maintenance"],
  "--no-recurse-submodules",
];
const PUSH = [
  ...configured("push.pushOption=", "push.negotiate=false"),
  ...["push", "--porcelain", "--progress", "--no-verify", "--no-follow-tags", "--no-signed"],
  "--no-recurse-submodules",
];
/** An op's objects are mostly hashes, and like those of the op before, so more effort gains little. */
const PUSH_OPS = [
  ...configured("pack.window=1", "pack.threads=1", "pack.compression=0", "pack.useSparse=false"),
  ...PUSH,
  "--no-thin",
];

const LOST_RACE =
  /stale info|fetch first|failed to (update|lock)|cannot lock|incorrect old value|already exists/;

const LOCAL_DAMAGE = /^(fatal|error): .*(is corrupt|is empty|bad object|did not send all)/m;
const REPAIR = step("if this clone is damaged, fetch the plan afresh", "sync", "--repair");

/** Fetches and pushes refs under `refs/mu/`, and keeps their tracking refs. */
export class Transport {
  constructor(
    readonly peer: Peer,
    private readonly store: Store,
    private readonly settings: Settings,
    private readonly options: RemoteOptions,
  ) {}

  /** Each pattern holds a `*`, so that a ref which the remote lacks is pruned, not an error. */
  async fetch(patterns: string[], { afresh = false } = {}): Promise<void> {
    const { peer } = this;
    const refspecs = [false, true].flatMap((branches) =>
      patterns.map((ref) => `+${peer.remoteRef(ref, branches)}:${peer.trackingRef(ref, branches)}`),
    );
    const options = afresh ? ["--refetch"] : await this.whatToOffer();
    const args = [...FETCH, ...options, "--", peer.address, ...refspecs];
    const locked = () => lockedRefsIn(peer.repo, peer.folder);
    const { exitCode, stderr } = await pastRefLocks(peer.repo, locked, () => this.talk(args));
    if (exitCode === 0) return;
    const error = this.unreachable(complaint(stderr));
    if (!afresh && LOCAL_DAMAGE.test(stderr)) error.nextSteps.push(REPAIR);
    throw error;
  }

  /** Throws if the remote is out of reach, and so has taken nothing. */
  async push(offers: Offer[]): Promise<Answer[]> {
    const answers = await this.pushTogether(offers);
    const isRefusedWhole = answers.every(({ outcome }) => outcome === "refused");
    if (!isRefusedWhole || offers.filter(({ to }) => to).length < 2) return answers;
    // A hook refuses a push whole, and one ref that it dislikes must not hold up the others.
    const apart: Answer[] = [];
    for (const offer of offers) apart.push(...(await this.pushTogether([offer])));
    return apart;
  }

  /** Offering our unpublished ops as common ground would cost a round trip for every few dozen. */
  private async whatToOffer(): Promise<string[]> {
    if ((await this.peer.lastSeenIn(WORKSTREAM_REFS)).size === 0) return [];
    const folders = [this.peer.folder, WORK_REFS, "refs/heads/", "refs/remotes/"];
    return folders.map((folder) => `--negotiation-tip=${folder}*`);
  }

  private async pushTogether(offers: Offer[]): Promise<Answer[]> {
    const { peer } = this;
    const leases = offers.flatMap(({ ref, lease }) =>
      lease === undefined ? [] : `--force-with-lease=${peer.remoteRef(ref)}:${lease ?? ""}`,
    );
    const refspecs = offers.map(({ ref, to }) => `${to ?? ""}:${peer.remoteRef(ref)}`);
    // In a mirror, git would also move our own refs to what was pushed, past any newer write.
    const own = [`remote.${peer.address}.mirror=false`, `remote.${peer.address}.fetch=^refs/mu/*`];
    const hasCode = offers.some(({ ref, to }) => to && ref.startsWith(WORK_REFS));
    const args = [
      ...configured(...(peer.isNamed ? own : [])),
      ...(hasCode ? PUSH : PUSH_OPS),
      ...leases,
    ];
    const { stdout, stderr } = await this.talk([...args, "--", peer.address, ...refspecs]);

    const lines = stdout.split("\n").map((line) => line.split("\t"));
    const said = complaint(stderr);
    const wasSent = /Writing objects|Total \d/.test(stderr);
    const answers = offers.map((offer): Answer => {
      const [flag, , summary = ""] =
        lines.find(([, spec]) => spec?.endsWith(`:${peer.remoteRef(offer.ref)}`)) ?? [];
      if (!flag && !wasSent) throw this.unreachable(said, "push to");
      const reason = `${said} ${/\(.*\)$/.exec(summary) ?? ""}`.trim();
      if (!flag || summary.includes("remote failure"))
        return { ...offer, outcome: "unknown", reason };
      if (flag !== "!") return { ...offer, outcome: "taken", reason };
      return { ...offer, outcome: LOST_RACE.test(summary) ? "raced" : "refused", reason };
    });
    const taken = answers.filter(({ outcome }) => outcome === "taken");
    await (await this.store.database()).moveRefs(
      this.settings,
      ...taken.map(({ ref, to }) => ({ ref: peer.trackingRef(ref), to })),
    );
    return answers;
  }

  unreachable(cause: string, action = "reach"): MuError {
    return remoteError("remote_unreachable", `Could not ${action} ${this.peer.label}: ${cause}`);
  }

  async refusal({ ref, reason, outcome }: Answer): Promise<MuError> {
    const { peer } = this;
    if (outcome === "unknown") return this.unreachable(reason, "push to");
    const message = `${peer.label} refused ${peer.remoteRef(ref)}: ${reason}`;
    const hasTakenSome = peer.usesBranches || (await peer.lastSeenIn(WORKSTREAM_REFS)).size > 0;
    if (hasTakenSome) return remoteError("remote_refused", message);
    return remoteError(
      "remote_refused",
      `${message}. If it takes only branches, use the branch-backed mode.`,
      step("keep tasks on branches there", "sync", peer.label, "--branches"),
    );
  }

  private talk(args: string[]) {
    const place = placeForRemote(this.peer.repo, this.settings, this.peer.address);
    return talkToRemote(place, [...NO_HOOKS, ...args], this.options);
  }
}
