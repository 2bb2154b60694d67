/** One more task on top of those before it. */
export interface Link {
  tree: string;
}

/** What bisection needs to know and do. It touches nothing itself. */
export interface Trial<Step extends Link> {
  /** The target, with no task on it. */
  base: Step;
  /** The batch without these culprits, and without what needs them. */
  build(culprits: readonly Step[]): Promise<Step[]>;
  /** What earlier commands found for this tree, if anything. */
  recall(step: Step): Promise<boolean | undefined>;
  /** Gates the tree. `again` forbids reusing any pass. */
  run(step: Step, again: boolean): Promise<boolean>;
}

export interface Sifted<Step> {
  /** Its last step has passed. Empty if nothing is left. */
  good: Step[];
  /** Each with the steps that were ahead of it. */
  culprits: { step: Step; ahead: Step[] }[];
  /** Trees that failed, and then passed. */
  flaky: Step[];
  /** The target fails by itself, so nobody can be blamed. */
  targetIsRed: boolean;
}

/**
 * Finds the part of a batch that passes. A search over prefixes finds the first task that turns a
 * passing tree into a failing one: 1 + log2(n) runs, and one more for the rest of the batch.
 */
export async function sift<Step extends Link>(trial: Trial<Step>): Promise<Sifted<Step>> {
  /** The results of runs made now, which say more than those on record. */
  const fresh = new Map<string, boolean>();
  const culprits: Sifted<Step>["culprits"] = [];
  const flaky: Step[] = [];
  /** Trees that failed before the latest pass, and so on a machine that worked. */
  const failedSoundly = new Set<string>();
  const blamed = () => culprits.map(({ step }) => step);
  const known = async (step: Step) => fresh.get(step.tree) ?? (await trial.recall(step));
  const run = async (step: Step, again = false) => {
    const passed = await trial.run(step, again);
    if (passed && fresh.get(step.tree) === false) flaky.push(step);
    fresh.set(step.tree, passed);
    if (passed) for (const [tree, result] of fresh) if (!result) failedSoundly.add(tree);
    return passed;
  };
  // A failure on record may come from a machine that has since been mended.
  const passes = async (step: Step) =>
    fresh.get(step.tree) ?? ((await trial.recall(step)) || (await run(step)));

  async function firstFailing(chain: Step[]): Promise<number> {
    const results = await Promise.all(chain.map(known));
    let good = results.lastIndexOf(true);
    let bad = results.indexOf(false, good + 1);
    while (bad - good > 1) {
      const middle = (good + bad) >> 1;
      if (await run(chain[middle] as Step)) good = middle;
      else bad = middle;
    }
    return bad;
  }

  let chain = await trial.build([]);
  for (let top = chain.at(-1); top && !(await passes(top)); top = chain.at(-1)) {
    const at = await firstFailing(chain);
    const [suspect, before] = [chain[at] as Step, chain[at - 1] ?? trial.base];
    if (!(await passes(before))) return { good: [], culprits: [], flaky, targetIsRed: true };

    // Two failures with the suspect, and a pass without it, convict it with no further run.
    const rest = await trial.build([...blamed(), suspect]);
    const failures = new Set(
      chain.slice(at).flatMap(({ tree }) => (fresh.get(tree) === false ? tree : [])),
    );
    const explained = failures.size >= 2 && (await passes(rest.at(-1) ?? before));
    if (!explained && !fresh.has(suspect.tree) && (await run(suspect))) continue;
    if (!explained && (await run(suspect))) continue;
    // Until something passes after the failure, it may be the machine that has broken.
    const failed = fresh.has(suspect.tree) ? suspect : top;
    if (!failedSoundly.has(failed.tree) && !(await run(before, true))) continue;
    culprits.push({ step: suspect, ahead: chain.slice(0, at) });
    chain = rest;
  }
  return { good: chain, culprits, flaky, targetIsRed: false };
}
