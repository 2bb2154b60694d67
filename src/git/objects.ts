import { step } from "../model/command.ts";
import { failure, messageOf } from "../model/errors.ts";
import { OID } from "../model/names.ts";
import { type AnswerParser, Conversation } from "./conversation.ts";
import { MAX_OBJECT_BYTES, ObjectFiles } from "./object-files.ts";
import type { StoredObject } from "./pack-file.ts";
import type { Repository } from "./repository.ts";
import { parseTree, TREE_MODE, type Tree } from "./tree.ts";

export interface GitObject extends StoredObject {
  oid: string;
}

export interface CommitLinks {
  tree: string;
  parents: string[];
}

/** Reads objects from their files where it can, and asks git for the rest. */
export class ObjectReader {
  constructor(
    private readonly repo: Repository,
    private readonly files = new ObjectFiles(`${repo.commonDir}/objects`),
    private readonly catFile = new Conversation(repo, ["cat-file", "--batch"]),
    private readonly seen?: Map<string, GitObject | null>,
  ) {}

  /** The same reader for one short job, in which each object is read once. */
  remembering(): ObjectReader {
    return this.seen ? this : new ObjectReader(this.repo, this.files, this.catFile, new Map());
  }

  /** `name` is an object id or any revision, such as `<commit>:<path>`. Null if there is none. */
  async find(name: string): Promise<GitObject | null> {
    if (name.includes("\n")) return null;
    const stored = OID.test(name) && this.files.find(name);
    if (stored) return { oid: name, ...stored };
    return this.catFile.ask(`${name}\n`, parseObject).catch((error) => {
      // Git dies at an object that begins well and then turns out to be damaged.
      const damaged = /(?:unable to stream|object '?) ?([0-9a-f]{40,64})/.exec(
        messageOf(error),
      )?.[1];
      throw damaged ? unreadable("missing_object", damaged, "corrupt") : error;
    });
  }

  async read(oid: string, type: "blob" | "tree" | "commit"): Promise<Buffer> {
    const object = this.seen?.get(oid) ?? (await this.find(oid));
    this.seen?.set(oid, object);
    if (object?.type === type) return object.content;
    throw object
      ? unreadable("malformed", oid, `a ${object.type}, not a ${type}`)
      : unreadable("missing_object", oid, "missing or corrupt");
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

  /** The entries of a folder in a commit; none if it has no such folder. */
  async folder(commit: string, path: string): Promise<Tree> {
    let tree = await this.root(commit);
    for (const name of path.split("/")) {
      const entry = tree.get(name);
      tree = await this.tree(entry?.mode === TREE_MODE ? entry.oid : undefined);
    }
    return tree;
  }

  close(): void {
    this.files.close();
    this.catFile.close();
  }
}

function unreadable(code: string, oid: string, what: string) {
  const doctor = step("find what is damaged, and how to mend it", "doctor", "--deep");
  return failure(code, `Object ${oid} is ${what}.`, doctor);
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
