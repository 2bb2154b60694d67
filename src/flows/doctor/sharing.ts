import { shellStep, step } from "../../model/command.ts";
import { plural, someOf } from "../../model/text.ts";
import { GATES_REF, RESCUE_REFS, workRef, workstreamRef } from "../../store/format.ts";
import { sharedRemote } from "../share/publish.ts";
import { unpublishedOps } from "../share/unpublished.ts";
import { type Check, type Finding, ok, orElse, problem, warning } from "./finding.ts";

export const unpublished: Check = async (context, versions) => {
  const findings: Finding[] = [];
  for (const { workstream, state } of versions) {
    const { length } = state.conflicts();
    const see = step("see them", "conflicts", "-w", workstream);
    if (length > 0) findings.push(warning(`${workstream} has ${plural(length, "conflict")}.`, see));
  }
  if (!(await sharedRemote(context))) return [ok("tasks stay in this clone"), ...findings];
  const behind: string[] = [];
  for (const version of versions) {
    const ops = await unpublishedOps(context, version);
    if (ops > 0) behind.push(`${plural(ops, "op")} of ${version.workstream}`);
  }
  if (behind.length > 0) {
    findings.push(warning(`The remote lacks ${someOf(behind)}.`, step("publish them", "sync")));
  }
  return orElse(findings, "every op is published");
};

const OUR_REFS = [workstreamRef("any"), GATES_REF, workRef("any"), `${RESCUE_REFS}any`];
const SHIELD = "^refs/mu/*";

function reachesOurRefs(destination: string): boolean {
  const [head = "", tail] = destination.split("*");
  if (head.startsWith("refs/mu/")) return true;
  return tail !== undefined && OUR_REFS.some((ref) => ref.startsWith(head) && ref.endsWith(tail));
}

/** A plain `git fetch` with such a refspec overwrites our refs, and with `--prune` deletes them. */
export const refspecs: Check = async (context) => {
  const settings = await context.settings();
  return settings.entries.flatMap(([key, refspec]) => {
    const [source = "", destination = ""] = refspec.replace(/^\+/, "").split(":");
    if (!/^remote\..+\.fetch$/.test(key) || !reachesOurRefs(destination)) return [];
    if (source === destination && settings.all(key).includes(SHIELD)) return [];
    const fix =
      destination.startsWith("refs/mu/") || source !== destination
        ? shellStep("remove it", "git", "config", "--fixed-value", "--unset-all", key, refspec)
        : shellStep("leave our refs out of it", "git", "config", "--add", key, SHIELD);
    return problem(`${key} is ${refspec}, so git fetch can destroy unpublished work.`, fix);
  });
};
