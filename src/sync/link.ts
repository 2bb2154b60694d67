import type { Settings } from "../config/settings.ts";
import { readRef } from "../git/refs.ts";
import { DEFAULT_SILENCE_SECONDS, type RemoteOptions } from "../git/remote.ts";
import { localPath } from "../git/repository.ts";
import type { Conflict } from "../model/change.ts";
import { asMuError, MuError } from "../model/errors.ts";
import { NAME } from "../model/names.ts";
import { GATES_REF, WORK_REFS, WORKSTREAM_REFS, workstreamRef } from "../store/format.ts";
import type { Store } from "../store/store.ts";
import type { Writer } from "../store/transaction.ts";
import type { Version } from "../store/version.ts";
import { readText } from "../system/files.ts";
import { withLock } from "../system/lock.ts";
import type { History } from "./history.ts";
import { Peer } from "./peer.ts";
import { type Offer, Transport } from "./transport.ts";
import { WorkRefs } from "./work-refs.ts";

export interface WorkstreamConflict extends Conflict {
  workstream: string;
}

/** What a link needs of the command that opens it. */
export interface Clone {
  store: Store;
  settings(): Promise<Settings>;
  writer(): Promise<Writer>;
}

export const GATES = "gate records";
export const PLAN_PATTERNS = [`${WORKSTREAM_REFS}*`, GATES_REF.replace(/[^/]+$/, "*")];
export const ALL_PATTERNS = [...PLAN_PATTERNS, `${WORK_REFS}*`];

/** One command's dealings with the remote, and what came of them. */
export class Link {
  readonly peer: Peer;
  readonly work: WorkRefs;
  pulled = 0;
  readonly pushes: (Offer & { workstream: string })[] = [];
  readonly conflicts = new Map<string, WorkstreamConflict>();
  /** What could not be shared, by workstream or ref. The rest goes on without it. */
  readonly problems = new Map<string, MuError>();
  /** Every work ref that the remote has been seen to hold, pruned since or not. */
  readonly seenWork = new Set<string>();
  private hasFetched = false;
  private readonly histories = new Map<string, History>();

  private constructor(
    readonly store: Store,
    /** Asked for only when there is something to merge, since it loads much. */
    readonly writer: () => Promise<Writer>,
    readonly transport: Transport,
    private readonly options: RemoteOptions,
  ) {
    this.peer = transport.peer;
    this.work = new WorkRefs(store, this.peer);
  }

  static async open(clone: Clone, address: string, extra: RemoteOptions = {}): Promise<Link> {
    const { store } = clone;
    const settings = await clone.settings();
    const silenceMs = settings.seconds("mu.timeout", DEFAULT_SILENCE_SECONDS) * 1000;
    const options = { silenceMs, ...extra };
    const peer = new Peer(store.repo, settings, address);
    // Another clone may have chosen branches. Following it keeps one ref in charge of each claim.
    peer.usesBranches ||= (await peer.lastSeenIn(WORKSTREAM_REFS, true)).size > 0;
    return new Link(
      store,
      () => clone.writer(),
      new Transport(peer, store, settings, options),
      options,
    );
  }

  /**
   * Takes this clone's turn on the network, which keeps its tracking refs true and its own
   * processes from racing each other. Local writes never wait for it.
   */
  async inTurn<T>(action: () => Promise<T>): Promise<T> {
    const timeoutMs = 4 * Math.max(this.options.silenceMs ?? 0, DEFAULT_SILENCE_SECONDS * 1000);
    const path = localPath(this.peer.repo, "locks", "sync");
    let hasTurn = false;
    const run = () => {
      hasTurn = true;
      return action();
    };
    try {
      return await withLock(path, run, { timeoutMs, signal: this.options.signal });
    } catch (error) {
      throw !hasTurn && error instanceof MuError
        ? this.transport.unreachable(error.message)
        : error;
    }
  }

  async fetch(patterns: string[], options?: { afresh: boolean }): Promise<void> {
    await this.noteWork();
    await this.transport.fetch(patterns, options);
    this.hasFetched = true;
    this.peer.usesBranches ||= (await this.peer.lastSeenIn(WORKSTREAM_REFS, true)).size > 0;
    await this.noteWork();
  }

  /** Beside a fetch, reads what a merge would need of our unpublished ops. */
  async readAhead(): Promise<void> {
    const lastSeen = await this.peer.lastSeenIn(WORKSTREAM_REFS);
    for (const [workstream, tip] of await this.store.tips()) {
      const theirs = lastSeen.get(workstream);
      if (!theirs || theirs === tip) continue;
      // Lets the fetch start, or be seen to have ended.
      await new Promise(setImmediate);
      if (this.hasFetched) return;
      const [{ readAhead }] = await Promise.all([import("./read-ahead.ts"), import("./merge.ts")]);
      const ours = await this.store.read(workstream);
      this.histories.set(workstream, await readAhead(this.store, ours, theirs));
    }
  }

  /** A push that has never looked could start a second plan beside a branch-backed one. */
  async lookFirst(): Promise<void> {
    if (this.hasFetched || (await this.peer.lastSeenIn(WORKSTREAM_REFS)).size > 0) return;
    if (!(await this.peer.lastSeen(GATES_REF))) await this.fetch(ALL_PATTERNS);
  }

  async noteWork(): Promise<void> {
    for (const head of await this.work.there()) this.seenWork.add(head);
  }

  /** The workstreams that either side has, but for those that this clone was told to forget. */
  async allWorkstreams(): Promise<string[]> {
    const names = new Set((await this.store.tips()).keys());
    for (const [name, tip] of await this.peer.lastSeenIn(WORKSTREAM_REFS)) {
      if (!NAME.test(name)) {
        this.problems.set(name, asMuError(`${JSON.stringify(name)} is not a workstream's name.`));
      } else if (!this.isForgotten(name, tip)) names.add(name);
    }
    return [...names].sort();
  }

  /** Merges what was last fetched of a workstream. Gives the result, and the remote's tip in it. */
  async absorb(workstream: string): Promise<{ version: Version; lease: string | null }> {
    const lease = await this.peer.lastSeen(workstreamRef(workstream));
    const version = await this.store.read(workstream);
    const isSkipped = !lease || (!version.tip && this.isForgotten(workstream, lease));
    if (isSkipped || version.tip === lease) return { version, lease };
    const { mergeCommit } = await import("./merge.ts");
    const known = this.histories.get(workstream);
    const merged = await mergeCommit(await this.writer(), workstream, lease, known);
    this.pulled += merged.pulled;
    for (const conflict of merged.conflicts) {
      this.conflicts.set(`${workstream} ${conflict.id}`, { ...conflict, workstream });
    }
    if (merged.version.tip === lease) this.store.markShared(workstream);
    return { version: merged.version, lease };
  }

  async absorbGates(): Promise<{ tip: string | null; lease: string | null }> {
    const read = () => readRef(this.peer.repo, GATES_REF);
    const lease = await this.peer.lastSeen(GATES_REF);
    if (lease && lease !== (await read())) {
      await (await import("./gates.ts")).mergeGates(await this.writer(), lease);
    }
    return { tip: await read(), lease };
  }

  async countPushed(): Promise<number> {
    let total = 0;
    for (const { workstream, to, lease } of this.pushes) {
      const records = await (await this.store.database()).records(workstream);
      const count = async (tip?: string | null) => (tip ? (await records.header(tip)).count : 0);
      total += (await count(to)) - (await count(lease));
    }
    return total;
  }

  /** Runs one part of an exchange, unless it has failed before. Its failure stops nothing else. */
  async apart<T>(name: string, action: () => Promise<T>): Promise<T | undefined> {
    try {
      return this.problems.has(name) ? undefined : await action();
    } catch (error) {
      this.problems.set(name, asMuError(error));
      return undefined;
    }
  }

  private isForgotten(workstream: string, tip: string): boolean {
    return readText(localPath(this.peer.repo, "forgotten", workstream))?.trim() === tip;
  }
}
