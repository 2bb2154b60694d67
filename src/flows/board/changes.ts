import { dirname } from "node:path";
import { findTarget } from "../../config/target.ts";
import { readRef, refDirectories } from "../../git/refs.ts";
import { isLive } from "../../model/state.ts";
import { GATES_REF } from "../../store/format.ts";
import { Watcher } from "../../system/watch.ts";
import type { Context } from "../context.ts";
import { Follower } from "../share/follow.ts";

/** Where the refs stand. What is read from them is out of date once its mark differs. */
export interface Marks {
  /** Each live workstream, with its tip. */
  plans: [workstream: string, tip: string | null][];
  /** The gate records and the target. */
  gates: string;
}

/** Gives the marks now, and again at each change, until the context is cancelled. */
export async function* marksOf(context: Context): AsyncGenerator<Marks> {
  const { repo, store, feedback } = context;
  const { trackingRef } = await findTarget(repo, await context.settings());
  const follower = await Follower.start(context);
  const refs = [GATES_REF, trackingRef];
  const folders = refs.flatMap((ref) => refDirectories(repo, dirname(ref)));
  const watched = new Set([...store.watchedDirectories(), ...folders]);
  const watcher = new Watcher([...watched], feedback.signal);
  try {
    for (let last = ""; ; await watcher.wait()) {
      const live = (await store.readAll()).filter(({ state }) => isLive(state));
      const marks: Marks = {
        plans: live.map(({ workstream, tip }) => [workstream, tip]),
        gates: (await Promise.all(refs.map((ref) => readRef(repo, ref)))).join(),
      };
      if (JSON.stringify(marks) === last) continue;
      last = JSON.stringify(marks);
      yield marks;
    }
  } finally {
    watcher.close();
    await follower.close();
  }
}
