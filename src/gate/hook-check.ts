import { Rules } from "../config/gates.ts";
import type { Settings } from "../config/settings.ts";
import { knownTip, type Target } from "../config/target.ts";
import { isAncestor } from "../git/revisions.ts";
import { gitLines } from "../git/run.ts";
import { shellStep, step } from "../model/command.ts";
import { gateError } from "../model/errors.ts";
import { shortId } from "../model/text.ts";
import { GATES_REF } from "../store/format.ts";
import { GATE_RECORD_PATH } from "../store/gate-records.ts";
import { type Ledger, verifyCommit, whyUnverified } from "./verify.ts";

type Place = Pick<Ledger, "repo" | "objects" | "settings">;

/** One ref in a push. Null is a ref that does not exist. */
interface Update {
  ref: string;
  from: string | null;
  to: string | null;
}

const oidOrNull = (oid = "") => (/^0*$/.test(oid) ? null : oid);
const rows = (input: string) =>
  input
    .split("\n")
    .filter(Boolean)
    .map((line) => line.split(" "));

export async function checkPrePush(
  place: Place,
  target: Target,
  remote: string,
  input: string,
): Promise<void> {
  if (isAnotherRemote(place.settings, target, remote)) return;
  refusePrivatePlan(place.settings, target, input);
  // The first column is what the user typed, and may hold spaces.
  for (const [to, ref, from] of rows(input).map((row) => row.slice(-3))) {
    if (ref !== target.ref) continue;
    const update = { ref, from: oidOrNull(from), to: oidOrNull(to) };
    const isHere = !update.from || (await place.objects.find(update.from));
    const tip = isHere ? update.from : await knownTip(place.repo, target);
    await checkTarget(place, target.branch, update, tip, undefined);
  }
}

/** `git push --mirror` would send the plan to the code's remote, when the user chose another for it. */
function refusePrivatePlan(settings: Settings, target: Target, input: string): void {
  const shared = settings.get("mu.remote");
  if (!shared || !isAnotherRemote(settings, target, shared)) return;
  const leak = rows(input).find(
    (row) => oidOrNull(row.at(-3)) && /^refs\/mu\/(?!gates\/)/.test(row.at(-2) ?? ""),
  );
  if (!leak) return;
  throw gateError(
    "private_plan",
    `Refused: this push sends ${leak.at(-2)} to ${target.remote}, and tasks are shared only with ${shared}.`,
    shellStep("push the branches alone", "git", "push", "--all", target.remote ?? ""),
  );
}

/** A URL can be spelled in many ways, so only a named remote with another one, such as a fork, is let off. */
function isAnotherRemote(settings: Settings, target: Target, remote: string): boolean {
  const urlsOf = (name: string) =>
    [...settings.all(`remote.${name}.url`), ...settings.all(`remote.${name}.pushurl`)].map(placeOf);
  if (!target.remote || urlsOf(remote).length === 0) return false;
  const targets = [placeOf(target.remote), ...urlsOf(target.remote)];
  return !urlsOf(remote).some((url) => targets.includes(url));
}

const placeOf = (url: string) =>
  url
    .replace(/^(\w+:\/\/)?([^@/]*@)?/, "")
    .replace(":", "/")
    .replace(/\/?(\.git)?\/*$/, "")
    .toLowerCase();

export async function checkPreReceive(place: Place, branch: string, input: string): Promise<void> {
  const updates = rows(input).map(([from, to, ref = ""]) => ({
    ref,
    from: oidOrNull(from),
    to: oidOrNull(to),
  }));
  const records = updates.find(({ ref }) => ref === GATES_REF);
  if (records) await checkRecordsOnlyGrow(place, records);
  for (const update of updates.filter(({ ref }) => ref === `refs/heads/${branch}`)) {
    await checkTarget(place, branch, update, update.from, records?.to ? [records.to] : []);
  }
}

/** Dropping a failure would make the pass before it count again. */
async function checkRecordsOnlyGrow({ repo }: Place, { from, to }: Update): Promise<void> {
  if (!from) return;
  const diff = [
    "diff-tree",
    "-r",
    "--name-only",
    "--no-renames",
    "--diff-filter=a",
    from,
    to ?? from,
  ];
  if (to && !(await gitLines(repo, diff)).some((path) => GATE_RECORD_PATH.test(path))) return;
  throw gateError(
    "records_removed",
    "Refused: gate records cannot be removed or changed.",
    step("merge them", "sync"),
  );
}

/** `pushed` is set on a server: the gate records that come with this push. */
async function checkTarget(
  place: Place,
  branch: string,
  { from, to }: Update,
  tip: string | null,
  pushed: string[] | undefined,
): Promise<void> {
  const { repo, objects, settings } = place;
  const rules = new Rules(repo, objects, settings, tip);
  if ((await rules.gatesFor(to)).length === 0) return;
  if (!to) throw gateError("target_deleted", `Refused: this push deletes ${branch}.`);
  if (from && !(from === tip && (await isAncestor(repo, from, to)))) {
    throw gateError(
      "target_rewound",
      `Refused: this push drops commits that ${branch} has.`,
      shellStep("build on them", "git", "pull", "--rebase"),
    );
  }
  const verification = await verifyCommit({ ...place, rules, alsoAt: pushed }, to);
  if (verification.verified) return;
  const counted = settings.get("mu.allowedsigners")
    ? " Only records signed by an allowed key count (mu.signingKey)."
    : "";
  const where = pushed
    ? " The server counts only the records that it has been sent (git mu init --gate-remote REMOTE sends them)."
    : "";
  throw gateError(
    "unverified",
    `Refused: ${shortId(to)} is not verified for ${branch}: ${whyUnverified(verification)}.${counted}${where}`,
    ...(pushed ? [] : [step("gate it and push it", "push")]),
  );
}
