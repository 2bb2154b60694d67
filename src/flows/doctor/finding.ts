import type { Step } from "../../model/command.ts";
import type { Version } from "../../store/version.ts";
import type { Context } from "../context.ts";

export interface Finding {
  /** `warning` can wait. `problem` puts work at risk or stops a verb. `drift` is exit 5. */
  level: "ok" | "warning" | "problem" | "drift";
  message: string;
  nextSteps: Step[];
}

/** Looks, and changes nothing. `versions` are the workstreams that can be read, live or not. */
export type Check = (context: Context, versions: Version[]) => Promise<Finding[]>;

export const ok = (message: string): Finding => ({ level: "ok", message, nextSteps: [] });

const needingFix =
  (level: Finding["level"]) =>
  (message: string, fix: Step, ...others: Step[]): Finding => ({
    level,
    message,
    nextSteps: [fix, ...others],
  });

export const warning = needingFix("warning");
export const problem = needingFix("problem");
export const drift = needingFix("drift");

export const orElse = (findings: Finding[], allWell: string): Finding[] =>
  findings.length > 0 ? findings : [ok(allWell)];
