import type { Picker } from "../git/pick.ts";
import { step } from "../model/command.ts";
import { conflictError } from "../model/errors.ts";
import type { Layer } from "../model/stack.ts";
import type { Footing } from "../model/task.ts";
import { someOf } from "../model/text.ts";

export interface Base {
  target: string;
  /** The target with the work in `builtOn` on top. */
  base: string;
  builtOn: Footing[];
}

/** Puts unlanded work on the target, keeping its own commits wherever they already fit. */
export async function composeBase(
  picker: Picker,
  workstream: string,
  target: string,
  layers: readonly Layer[],
): Promise<Base> {
  let base = target;
  for (const { task, work } of layers) {
    const picked = work.base === base ? { head: work.head } : await picker.pick(base, work.commits);
    if ("head" in picked) {
      base = picked.head;
      continue;
    }
    // Work that was squashed onto the target conflicts commit by commit, but not as a whole.
    const whole = await picker.merge(base, work.base, work.head);
    if ("conflicts" in whole) {
      throw conflictError(
        "base_conflict",
        `The work of ${task.name} conflicts with what it must sit on, in ${someOf(whole.conflicts)}.`,
        step("land what can land, and send the rest back", "land", "-w", workstream),
      );
    }
    base = await picker.commitTree(whole.tree, [base], `${task.title}\n`);
  }
  return {
    target,
    base,
    builtOn: layers.map(({ task, work }) => ({ task: task.id, head: work.head })),
  };
}
