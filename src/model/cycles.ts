import type { Draft } from "./draft.ts";
import { reaches } from "./graph.ts";
import { blockerCount } from "./wide-task.ts";

/** After this many tasks, and as many as have changed, making the graph costs less than walking on. */
const NEAR = 24;

/**
 * The cycle that `id` waiting on `blocker` would close, as ids that each wait on the next, from
 * `id` back to `id`. Null if there is none.
 */
export function cycleThrough(state: Draft, id: string, blocker: string): string[] | null {
  const awaited = state.task(blocker);
  if (id !== blocker && awaited && blockerCount(awaited) === 0) return null;
  // Walking dependents needs only the index's edge columns, where walking blockers decodes tasks.
  const waitsOn = new Map<string, string | undefined>([[id, undefined]]);
  let steps = NEAR + state.changedTasks.size;
  for (const current of waitsOn.keys()) {
    if (current === blocker) {
      const path = [id];
      for (let at: string | undefined = blocker; at; at = waitsOn.get(at)) path.push(at);
      return path;
    }
    if (--steps === 0 && !waitsFor(state, blocker, id)) return null;
    for (const dependent of state.dependents(current)) {
      if (!waitsOn.has(dependent)) waitsOn.set(dependent, current);
    }
  }
  return null;
}

function waitsFor(state: Draft, id: string, other: string): boolean {
  const graph = state.graph();
  return reaches(graph, graph.rowOf(other) ?? 0, graph.rowOf(id) ?? 0);
}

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
