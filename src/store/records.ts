import * as v from "valibot";
import type { ObjectReader } from "../git/objects.ts";
import type { Tree, TreeEntry } from "../git/tree.ts";
import type { Change, Conflict } from "../model/change.ts";
import { failure, type MuError } from "../model/errors.ts";
import type { Op, OpHeader } from "../model/op.ts";
import type { WorkstreamRecord } from "../model/state.ts";
import type { Note, Task } from "../model/task.ts";
import { oneLine } from "../model/text.ts";
import { decode } from "./cbor.ts";
import { FILES, FORMAT_VERSION } from "./format.ts";
import { isPlainCbor } from "./plain-cbor.ts";
import { SCHEMAS } from "./schema.ts";

interface Records {
  format: { version: number };
  op: OpHeader & { changes?: Change[] };
  changes: Change[];
  workstream: WorkstreamRecord;
  conflicts: Conflict[];
  tasks: Task[];
  notes: Note[];
}

export function malformed(what: string, problem: string): MuError {
  return failure("malformed", `${what} is malformed: ${oneLine(problem, 300)}.`);
}

/** Decodes and checks a stored record, which may have come from anyone. Unknown fields stay. */
export function parseRecord<T>(bytes: Uint8Array, schema: v.GenericSchema, what: string): T {
  if (!isPlainCbor(bytes)) {
    throw malformed(what, "it is not CBOR, or holds a value that the format does not allow");
  }
  const value = decode(bytes);
  const issue = v.safeParse(schema, value, { abortEarly: true }).issues?.[0];
  if (issue) throw malformed(what, `${v.getDotPath(issue) ?? "the record"}: ${issue.message}`);
  return value as T;
}

/** Reads the records in one workstream's commits. */
export class RecordReader {
  constructor(
    readonly objects: ObjectReader,
    readonly workstream: string,
  ) {}

  async read<Kind extends keyof Records>(
    kind: Kind,
    entry: TreeEntry | undefined,
  ): Promise<Records[Kind]> {
    if (!entry) throw malformed(this.fileName(kind), "it is missing");
    return this.parse(kind, await this.objects.read(entry.oid, "blob"));
  }

  parse<Kind extends keyof Records>(kind: Kind, bytes: Uint8Array): Records[Kind] {
    return parseRecord(bytes, SCHEMAS[kind], this.fileName(kind));
  }

  /** The top of a commit's tree, if this version can read it. */
  async root(commit: string): Promise<Tree> {
    const root = await this.objects.root(commit);
    const { version } = await this.read("format", root.get(FILES.format));
    if (version === FORMAT_VERSION) return root;
    throw failure(
      "newer_format",
      `Workstream ${this.workstream} is in format version ${version}, and this git mu reads ` +
        `version ${FORMAT_VERSION}. Upgrade git mu; nothing was changed.`,
    );
  }

  async header(commit: string): Promise<OpHeader> {
    const { changes: _changes, ...header } = await this.read(
      "op",
      (await this.root(commit)).get(FILES.op),
    );
    return header;
  }

  async op(commit: string): Promise<Op> {
    const root = await this.root(commit);
    const op = await this.read("op", root.get(FILES.op));
    return { ...op, changes: op.changes ?? (await this.read("changes", root.get(FILES.changes))) };
  }

  private fileName(kind: keyof Records): string {
    return `The ${kind} file of workstream ${this.workstream}`;
  }
}
