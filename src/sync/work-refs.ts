import { listRefs } from "../git/refs.ts";
import { WORK_REFS, WORKSTREAM_REFS, workRef } from "../store/format.ts";
import type { Store } from "../store/store.ts";
import type { Version } from "../store/version.ts";
import { headsInUse, landedHeads } from "./attempts.ts";
import type { Peer } from "./peer.ts";
import type { Offer } from "./transport.ts";

/** A work ref is named by its own commit; any other is not ours to touch. */
const headsOf = (refs: Map<string, string>) =>
  new Set([...refs].flatMap(([name, commit]) => (name === commit ? name : [])));

const without = (heads: Iterable<string>, others: Set<string>) =>
  [...heads].filter((head) => !others.has(head));

/** Keeps finished work on the remote for just as long as some task needs it. */
export class WorkRefs {
  constructor(
    private readonly store: Store,
    private readonly peer: Peer,
  ) {}

  async there(): Promise<Set<string>> {
    return headsOf(await this.peer.lastSeenIn(WORK_REFS));
  }

  /** Only what this clone has pinned: a peer's record must not make us push some other commit. */
  async offers(versions: Version[]): Promise<Offer[]> {
    const unsent = without(await this.here(), await this.there());
    const needed = unsent.length > 0 ? this.needed(versions) : new Set();
    return unsent.filter((head) => needed.has(head)).map((to) => ({ ref: workRef(to), to }));
  }

  /** Pins the needed heads that the remote has or had, so that they outlive its copy. */
  async adopt(versions: Version[], seen: Set<string>): Promise<void> {
    const unpinned = without(seen, await this.here());
    if (unpinned.length === 0) return;
    const needed = this.needed(versions);
    const pins = unpinned.filter((head) => needed.has(head));
    await (await this.store.database()).refs.update(
      ...pins.map((to) => ({ ref: workRef(to), to })),
    );
  }

  /**
   * Unpins what has landed, and gives the removals for the remote. A head that no task here knows
   * is left there, since its close may be on the way.
   */
  async retire(published: Version[], seen: Set<string>): Promise<Offer[]> {
    const versions = await this.store.readAll();
    const spare = without(seen, this.needed(versions));
    if (spare.length === 0) return [];
    const [here, there] = [await this.here(), await this.there()];
    const landed = new Set(published.flatMap(landedHeads));
    // Until the remote has heard that an attempt was replaced, its plan still names the old one.
    const tipsThere = await this.peer.lastSeenIn(WORKSTREAM_REFS);
    const isAllSent = versions.every(({ workstream, tip }) => tipsThere.get(workstream) === tip);
    const removal = (head: string) => ({ ref: workRef(head), to: null });
    const unpinned = spare.filter((head) => here.has(head) && landed.has(head));
    await (await this.store.database()).refs.update(...unpinned.map(removal));
    return spare
      .filter((head) => there.has(head) && (landed.has(head) || (isAllSent && here.has(head))))
      .map(removal);
  }

  private async here(): Promise<Set<string>> {
    return headsOf(await listRefs(this.store.repo, WORK_REFS));
  }

  private needed(versions: Version[]): Set<string> {
    return new Set(versions.flatMap(headsInUse));
  }
}
