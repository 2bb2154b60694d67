import { findTarget, requireTip } from "../../config/target.ts";
import { Arrivals } from "../../gate/arrivals.ts";
import { ALL, countTasks } from "../../model/queries.ts";
import type { Version } from "../../store/version.ts";
import type { Context } from "../context.ts";
import { pickerFor } from "../picker.ts";
import { openLedger } from "../ship/gate-ledger.ts";
import { type Queue, sortQueue } from "../ship/land-queue.ts";

/** Comparing content takes a trial merge, which writes objects. */
class ArrivalsByName extends Arrivals {
  override async hasContent(): Promise<boolean> {
    return false;
  }
}

/** The queue as `land` would sort it, against the target as last seen. It writes nothing. */
export async function lookAtQueue(
  context: Context,
  version: Version,
): Promise<Omit<Queue, "more"> & { target: string }> {
  const target = await findTarget(context.repo, await context.settings());
  if (countTasks(version.state).landable === 0) {
    return { target: target.label, arrived: [], batch: [], held: [] };
  }
  const tip = await requireTip(context.repo, target);
  const ledger = await openLedger(context, tip);
  const arrivals = new ArrivalsByName(ledger, await pickerFor(context), version.workstream, tip);
  const queue = await sortQueue(ledger, arrivals, version, { names: undefined, max: ALL });
  return { ...queue, target: target.label };
}
