import { closeSync, fsync, mkdirSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type PromiseFsClient, writeObject } from "isomorphic-git";
import { ifPresent } from "../system/files.ts";
import { randomId } from "../system/ids.ts";
import { type CommitWriter, identLine, type NewCommit } from "./commit-writer.ts";
import type { ObjectReader } from "./objects.ts";
import type { Repository } from "./repository.ts";
import { FILE_MODE, serializeTree, TREE_MODE, type Tree } from "./tree.ts";

/** Builds a small commit in this process, as loose SHA-1 objects. */
export function looseWriter(repo: Repository, objects: ObjectReader): CommitWriter {
  return async ({ parents, files, message, author }) => {
    const built = new Map<string, Uint8Array>();
    const fs = collectingFs(repo.commonDir, built);
    const put = (type: "blob" | "tree" | "commit", object: Uint8Array) =>
      writeObject({ fs, gitdir: repo.commonDir, type, object, format: "content" });

    async function edit(tree: Tree, edits: NewCommit["files"]): Promise<Tree> {
      const folders = new Map<string, NewCommit["files"]>();
      for (const [path, content] of edits) {
        const [name = "", ...rest] = path.split("/");
        if (rest.length > 0) {
          folders.set(name, (folders.get(name) ?? new Map()).set(rest.join("/"), content));
        } else if (content) tree.set(name, { mode: FILE_MODE, oid: await put("blob", content) });
        else tree.delete(name);
      }
      for (const [name, inside] of folders) {
        const folder = await edit(await objects.tree(tree.get(name)?.oid), inside);
        if (folder.size === 0) tree.delete(name);
        else tree.set(name, { mode: TREE_MODE, oid: await put("tree", serializeTree(folder)) });
      }
      return tree;
    }

    const root = await edit(await objects.root(parents[0]), files);
    const lines = [
      `tree ${await put("tree", serializeTree(root))}`,
      ...parents.map((parent) => `parent ${parent}`),
      `author ${identLine(author)}`,
      `committer ${identLine(author)}`,
    ];
    const commit = await put("commit", Buffer.from(`${lines.join("\n")}\n\n${message}`));
    // Together, so that the file system can sync them all with one commit of its journal.
    const objectsDir = join(repo.commonDir, "objects");
    await Promise.all([...built].map(([path, content]) => store(objectsDir, path, content)));
    return commit;
  };
}

/**
 * isomorphic-git would write in place, and skip an object that exists even if it is torn or about
 * to be pruned. So it is shown an empty disk, and what it writes is collected.
 */
function collectingFs(gitdir: string, built: Map<string, Uint8Array>): PromiseFsClient {
  const unused = [
    "readFile",
    "unlink",
    "readdir",
    "mkdir",
    "rmdir",
    "lstat",
    "readlink",
    "symlink",
  ];
  const promises = {
    ...Object.fromEntries(unused.map((name) => [name, async () => {}])),
    writeFile: async (path: string, content: Uint8Array) => void built.set(path, content),
    // Thrown at once, since the first rejected promise costs Node a third of a millisecond.
    stat(path: string) {
      if (path !== gitdir) throw { code: "ENOENT" };
      return Promise.resolve({ isDirectory: () => true });
    },
  };
  return { promises } as unknown as PromiseFsClient;
}

async function store(objectsDir: string, path: string, content: Uint8Array): Promise<void> {
  // `git gc` clears away files with this prefix if we are killed.
  const temporary = join(objectsDir, `tmp_obj_${randomId()}`);
  const fd = openSync(temporary, "wx", 0o444);
  try {
    writeFileSync(fd, content);
    await new Promise<void>((done, fail) => fsync(fd, (error) => (error ? fail(error) : done())));
    const move = () => renameSync(temporary, path) ?? true;
    // A repack may remove the empty folder again before the rename.
    for (let tries = 0; tries < 5; tries++) {
      if (ifPresent(move)) return;
      mkdirSync(dirname(path), { recursive: true });
    }
    move();
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  } finally {
    closeSync(fd);
  }
}
