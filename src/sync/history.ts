import type { Repository } from "../git/repository.ts";
import { gitLines } from "../git/run.ts";
import type { Op } from "../model/op.ts";
import { type Divergence, diverge, type HistoryNode } from "../model/replay-history.ts";
import { shortId } from "../model/text.ts";
import { FILES } from "../store/format.ts";
import { malformed, type RecordReader } from "../store/records.ts";

export interface OpNode extends HistoryNode {
  /** Reads the changes too, if they have a file of their own. */
  op(): Promise<Op>;
}

/** A walk longer than this has git list what lies ahead, so that reads overlap. */
const SHORT_WALK = 12;
const BATCH = 500;

/** Compares two commits of a workstream, checking each op that only one of them has. */
export function compareHistories(
  repo: Repository,
  records: RecordReader,
  ours: string | null,
  theirs: string,
): Promise<Divergence<OpNode>> {
  const nodes = new Map<string, OpNode>();
  let hasReadAhead = false;
  let goodFormat: string | undefined;

  async function read(commit: string): Promise<OpNode> {
    const { tree, parents } = await records.objects.commit(commit);
    const root = await records.objects.tree(tree);
    const format = root.get(FILES.format)?.oid;
    if (!format || format !== goodFormat) await records.root(commit);
    goodFormat = format;
    const { changes, ...header } = await records.read("op", root.get(FILES.op));
    const op = async () => (changes ? { ...header, changes } : records.op(commit));
    const node = { commit, parents, count: header.count, op };
    nodes.set(commit, node);
    return node;
  }

  async function readAhead(): Promise<void> {
    const range = ours ? `${ours}...${theirs}` : theirs;
    const commits = (await gitLines(repo, ["rev-list", range, "--"])).filter(
      (id) => !nodes.has(id),
    );
    for (let start = 0; start < commits.length; start += BATCH) {
      await Promise.all(commits.slice(start, start + BATCH).map(read));
    }
  }

  async function load(commit: string, child?: OpNode): Promise<OpNode> {
    if (nodes.size > SHORT_WALK && !hasReadAhead) {
      hasReadAhead = true;
      await readAhead();
    }
    const node = nodes.get(commit) ?? (await read(commit));
    if (!child || node.count < child.count) return node;
    const problem = `op ${shortId(child.commit)} does not count more ops than its parent`;
    throw malformed(`Workstream ${records.workstream}`, problem);
  }

  return diverge(load, ours, theirs);
}

/** A merge's changes only repeat those of the ops that it merged. */
export function opsOf(nodes: OpNode[]): Promise<Op[]> {
  return Promise.all(nodes.filter(({ parents }) => parents.length < 2).map((node) => node.op()));
}
