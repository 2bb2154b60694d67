import type { Op, OpHeader } from "../model/op.ts";
import { type Divergence, diverge, type HistoryNode } from "../model/replay-history.ts";
import { shortId } from "../model/text.ts";
import { FILES } from "../store/format.ts";
import { malformed, type RecordReader } from "../store/records.ts";

export interface OpNode extends HistoryNode {
  header: OpHeader;
  /** Reads the changes too, if they have a file of their own. */
  op(): Promise<Op>;
}

/** The ops of one workstream. Each is read and checked once. */
export class History {
  private readonly nodes = new Map<string, OpNode>();
  private goodFormat: string | undefined;

  constructor(readonly records: RecordReader) {}

  /** Compares two commits, checking each op that only one of them has. */
  compare(ours: string | null, theirs: string): Promise<Divergence<OpNode>> {
    return diverge((commit, child?: OpNode) => this.parent(commit, child), ours, theirs);
  }

  private async parent(commit: string, child?: OpNode): Promise<OpNode> {
    const node = this.nodes.get(commit) ?? (await this.read(commit));
    if (!child || node.count < child.count) return node;
    const problem = `op ${shortId(child.commit)} does not count more ops than its parent`;
    throw malformed(`Workstream ${this.records.workstream}`, problem);
  }

  private async read(commit: string): Promise<OpNode> {
    const { records } = this;
    // Reading never waits, and a fetch beside it stalls unless its progress is taken.
    if (this.nodes.size % 16 === 15) await new Promise(setImmediate);
    const { tree, parents } = await records.objects.commit(commit);
    const root = await records.objects.tree(tree);
    const format = root.get(FILES.format)?.oid;
    if (!format || format !== this.goodFormat) await records.root(commit);
    this.goodFormat = format;
    const { changes, ...header } = await records.read("op", root.get(FILES.op));
    const op = async () => (changes ? { ...header, changes } : records.op(commit));
    const node = { commit, parents, count: header.count, header, op };
    this.nodes.set(commit, node);
    return node;
  }
}

/** A merge's changes only repeat those of the ops that it merged. */
export function opsOf(nodes: OpNode[]): Promise<Op[]> {
  return Promise.all(nodes.filter(({ parents }) => parents.length < 2).map((node) => node.op()));
}
