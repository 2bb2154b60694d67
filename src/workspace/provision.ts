import { cpSync, existsSync, lstatSync, realpathSync, statSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import type { WorkspaceSettings } from "../config/muconfig.ts";
import { inWorktree, type Repository } from "../git/repository.ts";
import { tryGit } from "../git/run.ts";
import { listWorktrees } from "../git/worktrees.ts";

/**
 * Copies the `copy` paths from the user's checkout into a worktree that lacks them. Gives a warning
 * for each one that it leaves out.
 */
export async function copyIgnoredFiles(
  repo: Repository,
  worktree: string,
  { copy }: WorkspaceSettings,
): Promise<string[]> {
  const wanted = copy.filter((path) => !lstatSync(join(worktree, path), { throwIfNoEntry: false }));
  if (wanted.length === 0) return [];
  const checkouts = (await listWorktrees(repo)).filter(
    ({ bare, branch }, i) => !bare && (i === 0 || branch),
  );
  const warnings: string[] = [];
  for (const path of wanted) {
    const source = checkouts.find((checkout) => existsSync(join(checkout.path, path)))?.path;
    const problem = source
      ? await whyNot(repo, source, worktree, path)
      : "your checkout does not have it";
    if (problem) warnings.push(`${path} was not copied: ${problem}.`);
    else if (source)
      cpSync(realpathSync(join(source, path)), join(worktree, path), {
        recursive: true,
        verbatimSymlinks: true,
      });
  }
  return warnings;
}

async function whyNot(repo: Repository, source: string, worktree: string, path: string) {
  // A tracked symbolic link on the way could lead anywhere on the machine.
  if (![source, worktree].every((root) => staysInside(root, dirname(path)))) {
    return "it is behind a link that leaves the checkout";
  }
  const input = `./${path}${statSync(join(source, path)).isDirectory() ? "/" : ""}\0`;
  const ignored = await tryGit(inWorktree(repo, worktree), ["check-ignore", "--stdin", "-z"], {
    input,
  });
  if (ignored.exitCode !== 0)
    return "git does not ignore it, so it could be committed. Add it to .gitignore";
  const tracked = await tryGit(inWorktree(repo, source), ["ls-files", "--", `:(literal)${path}`]);
  return tracked.stdout && !staysInside(source, path)
    ? "it is a link that leaves the checkout"
    : undefined;
}

function staysInside(root: string, relative: string): boolean {
  let path = join(root, relative);
  while (!lstatSync(path, { throwIfNoEntry: false })) path = dirname(path);
  return existsSync(path) && (realpathSync(path) + sep).startsWith(realpathSync(root) + sep);
}
