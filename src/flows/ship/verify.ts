import { gatesIn } from "../../config/gates.ts";
import { fetchTarget, findTarget } from "../../config/target.ts";
import { type Verification, verifyCommit } from "../../gate/verify.ts";
import { readHead, readRef } from "../../git/refs.ts";
import { localPath } from "../../git/repository.ts";
import { gitLines } from "../../git/run.ts";
import { GATES_REF } from "../../store/format.ts";
import { INDEX_VERSION } from "../../store/index/layout.ts";
import { memo } from "../../system/memo.ts";
import type { Context } from "../context.ts";
import { lastSeenTip, openLedger, resolveCommit } from "./gate-ledger.ts";

export interface VerifyRequest {
  commit?: string | undefined;
  /** The commit whose gates count as the target's. */
  base?: string | undefined;
  fetch?: boolean;
}

export async function verify(context: Context, request: VerifyRequest): Promise<Verification> {
  const { base } = request;
  const alsoAt = request.fetch ? await fetchRecords(context, base === undefined) : [];
  const { repo } = context;
  const settings = await context.settings();
  const tip = await (base === undefined ? lastSeenTip(context) : baseCommit(context, base));
  const given = request.commit ?? "HEAD";
  const head = given === "HEAD" ? await readHead(repo) : null;
  const check = async () => {
    const ledger = await openLedger(context, tip);
    return verifyCommit({ ...ledger, alsoAt }, await resolveCommit(context, head ?? given));
  };

  // For HEAD, which cannot have been pruned, the answer follows from a few objects and git config.
  // Hooks and `land` never use a kept one.
  const dependsOnConfig =
    settings.get("mu.allowedsigners") || gatesIn(settings, "config").length > 0;
  if (dependsOnConfig || !head) return check();
  const key = [INDEX_VERSION, head, tip, await readRef(repo, GATES_REF), ...alsoAt].join();
  return memo(localPath(repo, "index", "last.verdict"), key, check);
}

/** Hosts give a run of zeros as the commit before a branch's first push. */
const baseCommit = (context: Context, base: string) =>
  /^0{40,64}$/.test(base) ? null : resolveCommit(context, base);

/** Fetching sends nothing, so a clone that has named no remote may still ask the target's. */
async function fetchRecords(context: Context, withTarget: boolean): Promise<string[]> {
  const settings = await context.settings();
  const target = await findTarget(context.repo, settings);
  const remote =
    settings.get("mu.gateremote") ?? settings.get("mu.remote") ?? target.remote ?? "origin";
  const link = await (await import("../share/publish.ts")).openLink(context, remote);
  await link.inTurn(() => link.fetch([GATES_REF.replace(/[^/]+$/, "*")]));
  if (withTarget) await fetchTarget(context.repo, settings, target);
  const tips = [false, true].map((branches) => link.peer.trackingRef(GATES_REF, branches));
  return gitLines(context.repo, ["for-each-ref", "--format=%(objectname)", ...tips]);
}

/** Whether the target, as last seen, has passed its gates. Null before its first commit. */
export async function targetBaseline(context: Context): Promise<Verification | null> {
  const ledger = await openLedger(context);
  return ledger.rules.tip ? verifyCommit(ledger, ledger.rules.tip) : null;
}

/**
 * The target's commits since its last verified one, newest first. Only the end of a push is gated,
 * so the commits under a verified one are not counted, and nor are those from before any gate.
 */
export async function unverifiedOnTarget(context: Context, limit = 50): Promise<string[]> {
  const { rules } = await openLedger(context);
  const walk = ["rev-list", "--first-parent", "--parents", `-${limit}`];
  const unverified: string[] = [];
  for (const line of rules.tip ? await gitLines(context.repo, [...walk, rules.tip]) : []) {
    const [commit = "", parent = null] = line.split(" ");
    const { verified, gates } = await verifyCommit(await openLedger(context, parent), commit);
    if (verified || gates.length === 0) break;
    unverified.push(commit);
  }
  return unverified;
}
