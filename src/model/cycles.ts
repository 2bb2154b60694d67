import type { Draft } from "./draft.ts";
import { reaches, rowIn } from "./graph.ts";
import { blockerCount } from "./wide-task.ts";

/** Making the graph costs as much as a walk of this many tasks, and one more for each changed task. */
const NEAR = 24;
/** It also costs a step of the walk for this many rows. */
const ROWS_PER_STEP = 500;

/**
 * The cycle that `id` waiting on `blocker` would close, as ids that each wait on the next, from
 * `id` back to `id`. Null if there is none.
 */
export function cycleThrough(state: Draft, id: string, blocker: string): string[] | null {
  const awaited = state.task(blocker);
  if (id !== blocker && awaited && blockerCount(awaited) === 0) return null;
  // Walking dependents needs only the index's edge columns, where walking blockers decodes tasks.
  const waitsOn = new Map<string, string | undefined>([[id, undefined]]);
  let steps = 0;
  let isKnown = false;
  for (const current of waitsOn.keys()) {
    if (current === blocker) {
      const path = [id];
      for (let at: string | undefined = blocker; at; at = waitsOn.get(at)) path.push(at);
      return path;
    }
    if (!isKnown && isFar(state, ++steps)) {
      const graph = state.graph();
      if (!reaches(graph, rowIn(graph, id), rowIn(graph, blocker))) return null;
      isKnown = true;
    }
    for (const dependent of state.dependents(current)) {
      if (!waitsOn.has(dependent)) waitsOn.set(dependent, current);
    }
  }
  return null;
}

const isFar = ({ changedTasks, base }: Draft, steps: number) =>
  steps > NEAR + changedTasks.size && steps * ROWS_PER_STEP > base.graph().rows;

/**
 * `roots` and all that they need, each after what it needs. An edge that closes a cycle is left out
 * and reported with the cycle's path, in which each node needs the next.
 */
export function dependencyOrder<Node>(
  roots: Iterable<Node>,
  needs: (node: Node) => readonly Node[],
  onCycle: (path: Node[]) => void = () => {},
): Node[] {
  const order: Node[] = [];
  const finished = new Map<Node, boolean>();
  // An explicit stack, since a chain may be 100,000 tasks long.
  const stack: { node: Node; rest: Iterator<Node> }[] = [];
  const enter = (node: Node) => {
    finished.set(node, false);
    stack.push({ node, rest: needs(node)[Symbol.iterator]() });
  };
  for (const root of roots) {
    if (!finished.has(root)) enter(root);
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      const next = top.rest.next();
      if (next.done) {
        finished.set(top.node, true);
        order.push(top.node);
        stack.pop();
      } else if (!finished.has(next.value)) {
        enter(next.value);
      } else if (!finished.get(next.value)) {
        const start = stack.findLastIndex(({ node }) => node === next.value);
        onCycle([...stack.slice(start).map(({ node }) => node), next.value]);
      }
    }
  }
  return order;
}
