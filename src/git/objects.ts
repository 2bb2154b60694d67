import { existsSync, readFileSync } from "node:fs";
import { inflateSync } from "node:zlib";
import { step } from "../model/command.ts";
import { failure } from "../model/errors.ts";
import { type AnswerParser, Conversation } from "./conversation.ts";
import type { Repository } from "./repository.ts";
import { parseTree, type Tree } from "./tree.ts";

export interface GitObject {
  oid: string;
  type: string;
  content: Buffer;
}

export interface CommitLinks {
  tree: string;
  parents: string[];
}

const OID = /^[0-9a-f]{40}([0-9a-f]{24})?$/;
export const MAX_OBJECT_BYTES = 1024 ** 3;

/** Reads loose objects itself, and leaves packs and alternates to git. */
export class ObjectReader {
  constructor(
    private readonly repo: Repository,
    private readonly catFile = new Conversation(repo, ["cat-file", "--batch"]),
    private readonly seen?: Map<string, GitObject | null>,
  ) {}

  /** The same reader for one short job, in which each object is read once. */
  remembering(): ObjectReader {
    return new ObjectReader(this.repo, this.catFile, new Map());
  }

  /** `name` is an object id or any revision, such as `<commit>:<path>`. Null if there is none. */
  async find(name: string): Promise<GitObject | null> {
    if (name.includes("\n")) return null;
    return this.loose(name) ?? this.catFile.ask(`${name}\n`, parseObject);
  }

  async read(oid: string, type: "blob" | "tree" | "commit"): Promise<Buffer> {
    const object = this.seen?.get(oid) ?? (await this.find(oid));
    this.seen?.set(oid, object);
    if (object?.type === type) return object.content;
    throw failure(
      object ? "malformed" : "missing_object",
      `Object ${oid} is ${object ? `a ${object.type}, not a ${type}` : "missing or corrupt"}.`,
      step("find what is damaged, and how to mend it", "doctor", "--deep"),
    );
  }

  async tree(oid: string | undefined): Promise<Tree> {
    return oid ? parseTree(await this.read(oid, "tree"), oid.length / 2) : new Map();
  }

  async commit(oid: string): Promise<CommitLinks> {
    const text = (await this.read(oid, "commit")).toString();
    const links = [...text.slice(0, text.indexOf("\nauthor ")).matchAll(/^\w+ (\w+)$/gm)];
    const [tree = "", ...parents] = links.map(([, link = ""]) => link);
    return { tree, parents };
  }

  /** The entries at the top of a commit's tree; none for no commit. */
  async root(commit: string | null | undefined): Promise<Tree> {
    return this.tree(commit ? (await this.commit(commit)).tree : undefined);
  }

  close(): void {
    this.catFile.close();
  }

  private loose(oid: string): GitObject | undefined {
    if (!OID.test(oid)) return undefined;
    try {
      const path = `${this.repo.commonDir}/objects/${oid.slice(0, 2)}/${oid.slice(2)}`;
      if (!existsSync(path)) return undefined;
      const raw = inflateSync(readFileSync(path), { maxOutputLength: MAX_OBJECT_BYTES });
      const type = raw.toString("latin1", 0, raw.indexOf(" "));
      return { oid, type, content: raw.subarray(raw.indexOf(0) + 1) };
    } catch {
      // Packed, borrowed or damaged: git knows which.
      return undefined;
    }
  }
}

const parseObject: AnswerParser<GitObject | null> = (buffer) => {
  const start = buffer.indexOf("\n") + 1;
  if (start === 0) return buffer.length + 1;
  const header = /^(\w+) (\w+) (\d+)\n$/.exec(buffer.toString("latin1", 0, start));
  if (!header) return { value: null, length: start };
  const [, oid = "", type = "", size] = header;
  if (Number(size) > MAX_OBJECT_BYTES) {
    throw failure("malformed", `Object ${oid} is over the limit of 1 GB.`);
  }
  const end = start + Number(size);
  if (buffer.length <= end) return end + 1;
  return { value: { oid, type, content: buffer.subarray(start, end) }, length: end + 1 };
};
