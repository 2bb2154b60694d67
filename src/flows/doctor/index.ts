import { step } from "../../model/command.ts";
import { asMuError } from "../../model/errors.ts";
import type { Version } from "../../store/version.ts";
import type { Context } from "../context.ts";
import { agents, crewTools } from "./crew.ts";
import type { Check, Finding } from "./finding.ts";
import { disk, idleWorkstreams, rescuedWork, tornDown, worktrees } from "./housekeeping.ts";
import { history, readable } from "./integrity.ts";
import { hooks, target, tools } from "./setup.ts";
import { refspecs, unpublished } from "./sharing.ts";

/** In the order shown. A check with nothing to say gives no finding. */
const CHECKS: Record<string, Check> = {
  tools,
  store: readable,
  hooks,
  target,
  sync: unpublished,
  refspecs,
  crew: crewTools,
  agents,
  worktrees,
  rescued: rescuedWork,
  disk,
  idle: idleWorkstreams,
  "torn-down": tornDown,
};

export async function examine(context: Context, { deep }: { deep: boolean }) {
  const versions: Version[] = [];
  for (const workstream of (await context.store.tips()).keys()) {
    // The check `store` reports those that cannot be read.
    const version = await context.store.read(workstream).catch(() => undefined);
    if (version) versions.push(version);
  }
  const checks = Object.entries(deep ? { ...CHECKS, history } : CHECKS);
  const results = checks.map(async ([check, run]) => {
    const findings = await run(context, versions).catch(couldNotCheck);
    return findings.map((finding) => ({ check, ...finding }));
  });
  return (await Promise.all(results)).flat();
}

function couldNotCheck(error: unknown): Finding[] {
  const { message, nextSteps } = asMuError(error);
  const again = step("mend the cause, then look again", "doctor");
  return [
    {
      level: "problem",
      message: `Could not check. ${message}`,
      nextSteps: nextSteps.length > 0 ? nextSteps : [again],
    },
  ];
}
