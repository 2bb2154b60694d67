import type { Environment } from "../system/paths.ts";
import type { ObjectReader } from "./objects.ts";
import { type GitPlace, git, gitFailure, tryGit } from "./run.ts";

export type Merged = { tree: string } | { conflicts: string[] };
export type Picked = { head: string } | { conflicts: string[] };

export interface Committer {
  name: string;
  email: string;
  /** Sign as `commit.gpgSign` asks. */
  sign?: boolean;
}

export function identityVariables({ name, email }: Committer): Environment {
  return {
    GIT_AUTHOR_NAME: name,
    GIT_AUTHOR_EMAIL: email,
    GIT_COMMITTER_NAME: name,
    GIT_COMMITTER_EMAIL: email,
  };
}

/**
 * Cherry-picks with git's own merge machinery, but with no worktree or index, so that trying a
 * pick disturbs nothing and a killed one leaves nothing to clean up.
 */
export class Picker {
  constructor(
    private readonly place: GitPlace,
    private readonly objects: ObjectReader,
    private readonly committer: Committer,
  ) {}

  /** The tree of `onto`, with the changes from `from` to `to`. */
  async merge(onto: string, from: string | undefined, to: string): Promise<Merged> {
    const treeOf = async (commit: string) => (await this.objects.commit(commit)).tree;
    const ours = await treeOf(onto);
    if (from && ours === (await treeOf(from))) return { tree: await treeOf(to) };
    // git 2.39 cannot be told a merge base, so `onto`'s tree is hung under `from`.
    const standIn = await this.commitTree(ours, from ? [from] : [], "merge base");
    const flags = [
      "--write-tree",
      "--name-only",
      "--no-messages",
      "-z",
      "--allow-unrelated-histories",
    ];
    const args = ["merge-tree", ...flags, standIn, to];
    const { exitCode, stdout, stderr } = await tryGit(this.place, args);
    const [tree, ...conflicts] = stdout.split("\0").filter(Boolean);
    if (exitCode > 1 || !tree) throw gitFailure(args, stderr);
    return exitCode === 0 ? { tree } : { conflicts };
  }

  /** Picks commits in order, keeping their authors. One that changes nothing is dropped. */
  async pick(
    onto: string,
    commits: readonly string[],
    trailers: readonly string[] = [],
  ): Promise<Picked> {
    let head = onto;
    for (const commit of commits) {
      const [parent] = (await this.objects.commit(commit)).parents;
      const merged = await this.merge(head, parent, commit);
      if ("conflicts" in merged) return merged;
      if (merged.tree === (await this.objects.commit(head)).tree) continue;
      const { message, author } = await this.describe(commit);
      head = await this.commitAs(merged.tree, head, withTrailers(message, trailers), author);
    }
    return { head };
  }

  /** A commit that carries someone's work, signed if the committer signs. */
  commitAs(tree: string, parent: string, message: string, author: Environment): Promise<string> {
    return this.commitTree(tree, [parent], message, author, this.committer.sign);
  }

  commitTree(
    tree: string,
    parents: readonly string[],
    message: string,
    author: Environment = {},
    sign = false,
  ) {
    const flags = [
      sign ? "--gpg-sign" : "--no-gpg-sign",
      ...parents.flatMap((parent) => ["-p", parent]),
    ];
    const settings = ["-c", "core.fsync=objects", "-c", "i18n.commitEncoding=UTF-8"];
    return git(this.place, [...settings, "commit-tree", ...flags, tree], {
      input: message,
      env: { ...identityVariables(this.committer), ...author },
    });
  }

  /** A commit's message, and its author as git's variables. */
  async describe(commit: string): Promise<{ message: string; author: Environment }> {
    const raw = await this.objects.read(commit, "commit");
    const encoding = /^encoding (.+)$/m.exec(raw.toString("latin1", 0, raw.indexOf("\n\n")))?.[1];
    const text = new TextDecoder(encoding).decode(raw);
    const [, name, email, date] = /^author (.*) <(.*)> (\d+ [+-]\d+)$/m.exec(text) ?? [];
    return {
      message: text.slice(text.indexOf("\n\n") + 2),
      author: name
        ? { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: `@${date}` }
        : {},
    };
  }
}

/** Our trailers replace any of ours that the message had, so no commit can pose as another task's. */
export function withTrailers(message: string, trailers: readonly string[]): string {
  if (trailers.length === 0) return message;
  const body = message.replace(/^[ \t*-]*Mu-(Task|Work):.*\n?/gim, "").trimEnd() || "(no message)";
  const endsInTrailers = /\n\n([\w-]+: .*\n)+$/.test(`${body}\n`);
  return `${body}${endsInTrailers ? "\n" : "\n\n"}${trailers.join("\n")}\n`;
}
