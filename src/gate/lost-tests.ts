import { git } from "../git/run.ts";
import type { Gate } from "../model/gate.ts";
import type { Layer } from "../model/stack.ts";
import { type Court, judge, ownVerdict } from "./judge.ts";
import { runDetails } from "./output.ts";
import { recordsOfTree } from "./verify.ts";

export interface MissingTest {
  gate: string;
  name: string;
  /** The task that removed it. Null if none did, and so the merge lost it. */
  removedBy: string | null;
}

/** The tests that the target runs and a batch does not. `onRun` is told of each gate run that this takes. */
export async function missingTests(
  court: Court,
  target: string,
  batch: string,
  layers: readonly Layer[],
  onRun: () => void,
): Promise<MissingTest[]> {
  const namesAt = async (commit: string, gate: Gate, label: string) => {
    const { tree } = await court.objects.commit(commit);
    let record = ownVerdict(court, gate, await recordsOfTree(court, tree));
    if (!record || !runDetails(court.repo, record)?.testNames) {
      onRun();
      record = (await judge(court, commit, [gate], { reuse: false, label })).results[0]?.record;
    }
    const names = record && runDetails(court.repo, record)?.testNames;
    return names && new Set(names);
  };

  const missing: MissingTest[] = [];
  for (const gate of (await court.rules.gatesFor(null)).filter(({ report }) => report)) {
    const [had, has] = [
      await namesAt(target, gate, "the target"),
      await namesAt(batch, gate, "the batch"),
    ];
    const lacking = [...(had ?? [])].filter((name) => !has?.has(name));
    const removers = new Map<string, string>();
    for (const { task, work } of await likeliestFirst(court, layers, lacking)) {
      if (removers.size === lacking.length) break;
      const own = await namesAt(work.head, gate, task.name);
      const absent = lacking.filter((name) => own && !own.has(name) && !removers.has(name));
      // A task that began before the test existed lacks it too, and did not remove it.
      const began =
        absent.length > 0 ? await namesAt(work.base, gate, `the base of ${task.name}`) : undefined;
      for (const name of absent) if (began?.has(name)) removers.set(name, task.name);
    }
    missing.push(
      ...lacking.map((name) => ({ gate: gate.name, name, removedBy: removers.get(name) ?? null })),
    );
  }
  return missing;
}

/** Each look at a task costs a gate run, so those whose diffs take out a test's name go first. */
async function likeliestFirst(
  { repo }: Court,
  layers: readonly Layer[],
  tests: string[],
): Promise<Layer[]> {
  if (tests.length === 0) return [];
  const titles = tests.map((name) => name.split(" > ").at(-1) ?? name);
  const [likely, others]: [Layer[], Layer[]] = [[], []];
  for (const layer of layers) {
    const diff = await git(repo, ["diff-tree", "-r", "-U0", layer.work.base, layer.work.head]);
    const removed = diff.match(/^-.*/gm)?.join("\n") ?? "";
    (titles.some((title) => removed.includes(title)) ? likely : others).push(layer);
  }
  return [...likely, ...others];
}
