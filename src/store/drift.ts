import { readRef } from "../git/refs.ts";
import { firstDifference } from "../model/difference.ts";
import { MuError, messageOf } from "../model/errors.ts";
import type { State } from "../model/state.ts";
import { workstreamRef } from "./format.ts";
import { foldLog } from "./history.ts";
import type { Store } from "./store.ts";
import { emptyVersion } from "./version.ts";

export interface Drift {
  workstream: string;
  /** The log cannot be read, or this copy of the state disagrees with it. */
  in: "log" | "stored state" | "index";
  detail: string;
}

/** Folds a workstream's log, and compares that with the stored state and with the index. */
export async function findDrift(store: Store, workstream: string): Promise<Drift | undefined> {
  // A reading that fails is met again below, where it has a name.
  const indexed = await store.read(workstream).catch(() => undefined);
  const tip = indexed?.tip ?? (await readRef(store.repo, workstreamRef(workstream)));
  if (!tip) return undefined;
  let place: Drift["in"] = "log";
  try {
    const folded = await foldLog(store, workstream, tip);
    const check = (state: State) => {
      const difference = firstDifference(folded, state);
      if (difference) throw new Error(difference);
    };
    place = "stored state";
    check((await (await store.database()).versionAt(emptyVersion(workstream), tip)).state);
    place = "index";
    if (indexed) check(indexed.state);
    return undefined;
  } catch (error) {
    if (error instanceof MuError && error.code === "newer_format") throw error;
    return { workstream, in: place, detail: messageOf(error).replace(/\.$/, "") };
  }
}
