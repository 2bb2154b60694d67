import { dependencyOrder } from "./cycles.ts";

export interface HistoryNode {
  commit: string;
  parents: string[];
  /** The number of ops up to here, and so more than any parent's. */
  count: number;
}

export interface Divergence<Node> {
  /** What only our history holds: parents first, first parent first. */
  ours: Node[];
  /** What only their history holds, newest first. */
  theirs: Node[];
  /** Their tip is on our first-parent chain, so ours can be pushed as it is. */
  isAhead: boolean;
}

const [OURS, THEIRS, BOTH] = [1, 2, 3];

/**
 * Compares two histories, reading only back to where they meet. `git rev-list a..b` is no use
 * here: it walks by date, and after a wrong clock it lists commits that both sides have.
 */
export async function diverge<Node extends HistoryNode>(
  load: (commit: string, child?: Node) => Promise<Node>,
  ourTip: string | null,
  theirTip: string,
): Promise<Divergence<Node>> {
  const sides = new Map<string, number>();
  /** Lowest count first, so each node is taken after all of its children. */
  const queue: Node[] = [];
  const reach = (node: Node, side: number) => {
    const known = sides.get(node.commit);
    sides.set(node.commit, (known ?? 0) | side);
    if (!known) queue.splice(queue.findLastIndex(({ count }) => count <= node.count) + 1, 0, node);
  };
  if (ourTip) reach(await load(ourTip), OURS);
  reach(await load(theirTip), THEIRS);

  const ours = new Map<string, Node>();
  const theirs: Node[] = [];
  while (queue.some(({ commit }) => sides.get(commit) !== BOTH)) {
    const node = queue.pop() as Node;
    const side = sides.get(node.commit) as number;
    if (side === OURS) ours.set(node.commit, node);
    if (side === THEIRS) theirs.push(node);
    for (const parent of node.parents) reach(await load(parent, node), side);
  }

  const onlyOurs = (commits: (string | null)[]) =>
    commits.flatMap((id) => ours.get(id ?? "") ?? []);
  let chain = ourTip;
  while (chain && ours.has(chain)) chain = ours.get(chain)?.parents[0] ?? null;
  return {
    ours: dependencyOrder(onlyOurs([ourTip]), ({ parents }) => onlyOurs(parents)),
    theirs,
    isAhead: chain === theirTip,
  };
}
