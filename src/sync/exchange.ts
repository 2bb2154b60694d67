import { GATES_REF, WORKSTREAM_REFS, workstreamRef } from "../store/format.ts";
import type { Version } from "../store/version.ts";
import { ALL_PATTERNS, GATES, type Link } from "./link.ts";
import { Retries } from "./retry.ts";
import type { Answer, Offer } from "./transport.ts";

/** Merges what was last fetched, and gives what the remote lacks. Undefined is every workstream. */
export async function absorbAll(link: Link, workstreams: string[] | undefined) {
  const offers: Offer[] = [];
  const versions: Version[] = [];
  for (const workstream of workstreams ?? (await link.allWorkstreams())) {
    const merged = await link.apart(workstream, () => link.absorb(workstream));
    if (!merged?.version.tip) continue;
    const { version, lease } = merged;
    versions.push(version);
    if (version.tip !== lease)
      offers.push({ ref: workstreamRef(workstream), to: version.tip, lease });
  }
  const gates = await link.apart(GATES, () => link.absorbGates());
  if (gates?.tip && gates.tip !== gates.lease) {
    offers.push({ ref: GATES_REF, to: gates.tip, lease: gates.lease });
  }
  await link.noteWork();
  await link.work.adopt(versions, link.seenWork);
  // Work first, so that whoever sees a close can fetch its commits.
  const work = (await link.work.offers(versions)).filter(({ ref }) => !link.problems.has(ref));
  return { versions, offers: [...work, ...offers] };
}

/**
 * Pushes workstreams with the gate records and their work. It starts from what was last fetched,
 * and fetches only after a push that did not count.
 */
export async function pushAll(link: Link, workstreams: string[] | undefined): Promise<void> {
  const retries = new Retries();
  for (let isRetry = false; ; isRetry = true) {
    const roundMs = await link.inTurn(async () => {
      const started = performance.now();
      await (isRetry ? link.fetch(ALL_PATTERNS) : link.lookFirst());
      const { versions, offers } = await absorbAll(link, workstreams);
      const answers = offers.length > 0 ? await link.transport.push(offers) : [];
      if (await settle(link, answers, retries)) return performance.now() - started;
      // Failing at this, as on a host that forbids deleting, only leaves refs that nobody needs.
      await retireWork(link, versions).catch(() => {});
      return null;
    });
    if (roundMs === null) return;
    await retries.pause(roundMs);
  }
}

/** Counts what was taken and notes what never will be. True if the rest is worth another try. */
async function settle(link: Link, answers: Answer[], retries: Retries): Promise<boolean> {
  let shouldRetry = false;
  for (const answer of answers) {
    const { ref, outcome } = answer;
    const workstream = ref.startsWith(WORKSTREAM_REFS) ? ref.slice(WORKSTREAM_REFS.length) : null;
    if (outcome === "taken") {
      if (!workstream) continue;
      link.pushes.push({ workstream, ...answer });
      link.store.markShared(workstream);
    } else if (retries.allows(answer)) {
      shouldRetry = true;
    } else {
      const name = workstream ?? (ref === GATES_REF ? GATES : ref);
      link.problems.set(name, await link.transport.refusal(answer));
    }
  }
  return shouldRetry;
}

/** After the push that records a landing, so the remote never lacks work that its plan awaits. */
async function retireWork(link: Link, pushed: Version[]): Promise<void> {
  if (link.seenWork.size === 0) return;
  const published = pushed.filter(({ workstream }) => !link.problems.has(workstream));
  const removals = await link.work.retire(published, link.seenWork);
  if (removals.length > 0) await link.transport.push(removals);
}
