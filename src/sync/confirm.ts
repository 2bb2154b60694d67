import { isAncestor } from "../git/revisions.ts";
import { step } from "../model/command.ts";
import { EXIT, MuError, remoteError } from "../model/errors.ts";
import { workstreamRef } from "../store/format.ts";
import { advance, type Edit, type Prepared, prepare, type Writer } from "../store/transaction.ts";
import type { Link } from "./link.ts";
import { Retries } from "./retry.ts";
import type { Answer } from "./transport.ts";

/**
 * Makes an edit that counts only once the remote has it. The commit is built off the ref and pushed
 * first, so a failure leaves nothing behind. If nothing changed there, that is the only contact.
 */
export async function writeConfirmed<T>(link: Link, workstream: string, edit: Edit<T>): Promise<T> {
  const confirmation = new Confirmation(link, await link.writer(), workstream, edit);
  const retries = new Retries();
  try {
    for (;;) {
      const round = await link.inTurn(() => confirmation.tryOnce());
      if ("result" in round) return round.result;
      if (!round.answer) continue;
      if (!retries.allows(round.answer)) throw await link.transport.refusal(round.answer);
      await retries.pause(round.ms);
    }
  } catch (error) {
    throw confirmation.explain(error);
  }
}

/** With no answer, nothing was pushed: the round only found that it must fetch first. */
type Round<T> = { result: T } | { answer: Answer | null; ms: number };

class Confirmation<T> {
  private isFirst = true;
  /** Pushes that got no answer, any one of which the remote may have taken. */
  private readonly unanswered: Prepared<T>[] = [];

  constructor(
    private readonly link: Link,
    private readonly writer: Writer,
    private readonly workstream: string,
    private readonly edit: Edit<T>,
  ) {}

  async tryOnce(): Promise<Round<T>> {
    const { link, workstream } = this;
    const started = performance.now();
    const hasFetched = !this.isFirst;
    this.isFirst = false;
    await link.lookFirst();
    const taken = hasFetched && (await this.fetch());
    if (taken) return taken;

    let attempt: Awaited<ReturnType<typeof this.build>>;
    try {
      attempt = await this.build();
    } catch (error) {
      // A refusal may rest on old news.
      if (hasFetched || !(error instanceof MuError)) throw error;
      return { answer: null, ms: 0 };
    }
    const { base, lease, ...prepared } = attempt;
    const { version } = prepared;
    if (version.tip === lease) return hasFetched ? prepared : { answer: null, ms: 0 };

    const offer = { ref: workstreamRef(workstream), to: version.tip, lease };
    const answers = await link.transport.push([...(await link.work.offers([version])), offer]);
    const answer = answers.at(-1) as Answer;
    if (answer.outcome === "unknown") this.unanswered.push(prepared);
    if (answer.outcome !== "taken") return { answer, ms: performance.now() - started };
    // Another process may have written here meanwhile.
    if (await advance(this.writer, base.tip, version)) link.store.markShared(workstream);
    else await link.absorb(workstream);
    return prepared;
  }

  /** Once a push has gone unanswered, no fault of the remote proves that it lacks the claim. */
  explain(error: unknown): unknown {
    const isRemote = error instanceof MuError && error.exitCode === EXIT.remote;
    if (!isRemote || this.unanswered.length === 0) return error;
    return remoteError(
      "unconfirmed",
      `The connection broke, and ${this.link.peer.label} may or may not have the claim. ${error.message}`,
      step("find out, once it is back", "sync"),
    );
  }

  private async build() {
    const { version: base, lease } = await this.link.absorb(this.workstream);
    return { base, lease, ...(await prepare(this.writer, base, this.edit)) };
  }

  /** Gives the unanswered push that the remote turns out to have, if any. */
  private async fetch(): Promise<Prepared<T> | undefined> {
    const { link, workstream } = this;
    await link.fetch([`${workstreamRef(workstream)}*`]);
    const tip = await link.peer.lastSeen(workstreamRef(workstream));
    for (const prepared of tip ? this.unanswered : []) {
      if (!(await isAncestor(link.peer.repo, prepared.version.tip ?? "", tip ?? ""))) continue;
      await link.absorb(workstream);
      return prepared;
    }
    return undefined;
  }
}
