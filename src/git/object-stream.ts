import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { type GitPlace, gitFailure, spawnGit } from "./run.ts";

/** One file of one commit. */
export interface CommitFile {
  commit: string;
  parents: string[];
  /** Null if the commit has no such file, or it is damaged. */
  content: Buffer | null;
}

const AS_STORED = { GIT_NO_REPLACE_OBJECTS: "1" };

/**
 * The file at `path` in each commit that `git rev-list` gives, in batches. The walk, the reading and
 * the caller all run at once, and the caller's pace bounds the memory used.
 */
export async function* fileInEachCommit(
  place: GitPlace,
  revisions: readonly string[],
  path: string,
): AsyncGenerator<CommitFile[]> {
  const format = `--format=%T:${path} %H %P`;
  const walkArgs = ["rev-list", "--no-commit-header", format, ...revisions, "--"];
  const readArgs = ["cat-file", "--buffer", "--batch=%(objectsize) %(rest)"];
  const walk = spawnGit(place, walkArgs, { ...AS_STORED, GIT_FLUSH: "0" });
  const read = spawnGit(place, readArgs, AS_STORED);
  const endings = [ending(read, readArgs), ending(walk, walkArgs)];
  walk.stdout.pipe(read.stdin);
  read.on("exit", () => walk.stdout.resume());
  try {
    let [chunks, held, needed]: [Buffer[], number, number] = [[], 0, 0];
    for await (const chunk of read.stdout) {
      chunks.push(chunk);
      held += chunk.length;
      if (held < needed) continue;
      const parsed = parseFiles(Buffer.concat(chunks));
      [chunks, held, needed] = [[parsed.rest], parsed.rest.length, parsed.needed];
      yield parsed.files;
    }
    for (const error of await Promise.all(endings)) if (error) throw error;
  } finally {
    for (const child of [walk, read]) child.kill();
  }
}

function ending(child: ChildProcessWithoutNullStreams, args: readonly string[]) {
  let stderr = "";
  child.stderr.on("data", (chunk) => {
    stderr += chunk;
  });
  return new Promise<Error | null>((resolve) => {
    child.on("error", (error) => resolve(gitFailure(args, error.message)));
    child.on("close", (code, signal) =>
      resolve(code === 0 ? null : gitFailure(args, stderr || `${signal ?? code}`)),
    );
  });
}

function parseFiles(buffer: Buffer): { files: CommitFile[]; rest: Buffer; needed: number } {
  const files: CommitFile[] = [];
  for (let at = 0; ; ) {
    const start = buffer.indexOf(10, at) + 1;
    if (start === 0) return { files, rest: buffer.subarray(at), needed: 0 };
    const [size = "", commit = "", ...parents] = buffer
      .toString("latin1", at, start)
      .trimEnd()
      .split(" ");
    if (commit === "missing") {
      files.push({ commit: size, parents, content: null });
      at = start;
      continue;
    }
    const end = start + Number(size);
    if (end >= buffer.length) return { files, rest: buffer.subarray(at), needed: end + 1 - at };
    files.push({ commit, parents, content: buffer.subarray(start, end) });
    at = end + 1;
  }
}
