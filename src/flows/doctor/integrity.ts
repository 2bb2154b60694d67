import { readRef } from "../../git/refs.ts";
import { tryGit } from "../../git/run.ts";
import { step } from "../../model/command.ts";
import { messageOf } from "../../model/errors.ts";
import { isLive } from "../../model/state.ts";
import { oneLine, plural } from "../../model/text.ts";
import { type Drift, findDrift } from "../../store/drift.ts";
import { GATES_REF } from "../../store/format.ts";
import type { Context } from "../context.ts";
import { sharedRemote } from "../share/publish.ts";
import { type Check, drift, type Finding, orElse, problem } from "./finding.ts";

const refillStep = async (context: Context) =>
  (await sharedRemote(context))
    ? step("fetch what is damaged afresh", "sync", "--repair")
    : step("see how to restore a backup", "help db restore");

export const readable: Check = async (context, versions) => {
  const { store } = context;
  const findings: Finding[] = [];
  for (const name of (await store.tips()).keys()) {
    await store.read(name).catch(async (error) => {
      // A rebuild needs the log.
      const mend =
        (await findDrift(store, name).catch(() => null))?.in === "log"
          ? await refillStep(context)
          : step("make its state again from its log", "rebuild", "-w", name);
      findings.push(problem(`${name} cannot be read. ${messageOf(error)}`, mend));
    });
  }
  const live = versions.filter(({ state }) => isLive(state)).length;
  const ops = versions.reduce((sum, { count }) => sum + count, 0);
  return orElse(findings, `${plural(live, "live workstream")}, ${plural(ops, "op")}`);
};

export const history: Check = async (context) => {
  const refill = await refillStep(context);
  const describe = ({ workstream, in: place, detail }: Drift) =>
    place === "log"
      ? drift(`The log of ${workstream} cannot be read: ${detail}.`, refill)
      : drift(
          `The ${place} of ${workstream} disagrees with its log: ${detail}.`,
          step("make it again from the log", "rebuild", "-w", workstream),
        );
  const findings: Finding[] = [];
  for (const name of (await context.store.tips()).keys()) {
    const found = await findDrift(context.store, name);
    if (found) findings.push(describe(found));
  }
  if (await readRef(context.repo, GATES_REF)) {
    const walk = await tryGit(context.repo, ["rev-list", "--objects", "--quiet", GATES_REF, "--"]);
    if (walk.exitCode !== 0)
      findings.push(
        drift(`The gate records cannot be read: ${oneLine(walk.stderr, 200)}.`, refill),
      );
  }
  return orElse(findings, "every log gives its stored state and its index");
};
