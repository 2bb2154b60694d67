import { copyFileSync, existsSync, rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import type { Picker } from "../git/pick.ts";
import { listRefs, usesReftable } from "../git/refs.ts";
import { inWorktree } from "../git/repository.ts";
import { type GitPlace, git, gitLines, tryGit } from "../git/run.ts";
import { checkAgain, uncheckedPaths } from "../git/unchecked-files.ts";
import { changedPaths, listWorktrees } from "../git/worktrees.ts";
import { shellStep } from "../model/command.ts";
import { conflictError } from "../model/errors.ts";
import { someOf } from "../model/text.ts";
import type { Database } from "../store/database.ts";
import { RESCUE_REFS } from "../store/format.ts";
import { ifPresent } from "../system/files.ts";
import type { Held, Workspace } from "./records.ts";

/** What is in a workspace now. */
export interface Contents {
  place: GitPlace;
  gitDir: string;
  head: string;
  /** Paths that are edited, staged or untracked. */
  edits: string[];
  /** The git command that is stopped halfway, if one is. */
  underway: string | undefined;
}

const UNDERWAY = {
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
  sequencer: "cherry-pick",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
  MERGE_HEAD: "merge",
};

/** Undefined if the folder is gone. */
export async function inspect(
  { repo }: Database,
  { path }: Workspace,
): Promise<Contents | undefined> {
  if (!existsSync(join(path, ".git"))) return undefined;
  const place = inWorktree(repo, path);
  const [[gitDir = "", head = ""], edits] = await Promise.all([
    gitLines(place, ["rev-parse", "--absolute-git-dir", "HEAD"]),
    changedPaths(place),
  ]);
  let underway = Object.entries(UNDERWAY).find(([file]) => existsSync(join(gitDir, file)))?.[1];
  // With reftable, this one is a ref and no file.
  if (!underway && usesReftable(repo)) {
    const picking = await tryGit(place, ["rev-parse", "--quiet", "--verify", "CHERRY_PICK_HEAD"]);
    if (picking.exitCode === 0) underway = "cherry-pick";
  }
  return { place, gitDir, head, edits, underway };
}

export function refuseIfUnderway({ agent, path }: Workspace, { underway }: Contents): void {
  if (!underway) return;
  throw conflictError(
    "workspace_busy",
    `${agent}'s workspace is in the middle of a ${underway}. Finish it first.`,
    shellStep("see what is left to do", "git", "-C", path, "status"),
  );
}

/** A stopped cherry-pick that we began is ours to abandon; anything else is the agent's. */
export function refuseIfUnmovable(workspace: Workspace, contents: Contents): void {
  const { position, leaving } = workspace;
  const isOurs = contents.underway === "cherry-pick" && (leaving || position?.conflicted);
  if (!isOurs) refuseIfUnderway(workspace, contents);
}

/** Pins what exists only in the workspace under a ref. */
export async function rescue(
  database: Database,
  picker: Picker,
  workspace: Workspace,
  contents: Contents | undefined,
  { isMoving = false } = {},
): Promise<Held> {
  const { workstream, agent, position } = workspace;
  const head = contents?.head ?? (await headOfMissingFolder(database, workspace)) ?? null;
  const folder = `${RESCUE_REFS}${workstream}/${agent}/`;
  const made = contents ? await commitEdits(picker, workspace, contents, isMoving) : null;
  const edits = made && ((await rescuedAlready(database, folder, made)) ?? made);
  const commit = edits ?? head;
  if (!commit || commit === position?.saved || commit === position?.base)
    return { head, edits, ref: null };
  const ref = folder + commit.slice(0, 12);
  await database.refs.update({ ref, to: commit });
  return { head, edits, ref };
}

/** The same edits, committed a second later, would be listed as another rescue. */
async function rescuedAlready({ repo, objects }: Database, folder: string, edits: string) {
  const contentOf = async (commit: string) => {
    const {
      tree,
      parents: [head, staged],
    } = await objects.commit(commit);
    return [tree, head, staged && (await objects.commit(staged)).tree].join();
  };
  const wanted = await contentOf(edits);
  for (const commit of (await listRefs(repo, folder)).values()) {
    if ((await contentOf(commit)) === wanted) return commit;
  }
  return undefined;
}

/** Git still has the head of a worktree whose folder was deleted. */
async function headOfMissingFolder({ repo }: Database, { path }: Workspace) {
  return (await listWorktrees(repo)).find((worktree) => worktree.path === path)?.head;
}

/** Null if there are none. Those in files that git was told not to check count too. */
async function commitEdits(
  picker: Picker,
  workspace: Workspace,
  contents: Contents,
  isMoving: boolean,
): Promise<string | null> {
  const { place, gitDir, head, edits } = contents;
  const unchecked = (await uncheckedPaths(place, { skipped: !isMoving })).filter((path) =>
    existsSync(join(place.cwd, path)),
  );
  if (edits.length + unchecked.length === 0) return null;
  refuseNestedRepositories(workspace, await nestedRepositories(contents));
  const index = join(gitDir, `index.rescue-${process.pid}`);
  const copy = { ...place, env: { ...place.env, GIT_INDEX_FILE: index } };
  const durably = ["-c", "core.fsync=objects"];
  const writeTree = async () => (await tryGit(copy, [...durably, "write-tree"])).stdout.trim();
  try {
    ifPresent(() => copyIndex(join(gitDir, "index"), index));
    const staged = await writeTree();
    await checkAgain(copy, unchecked);
    await git(copy, [...durably, "-c", "core.safecrlf=false", "add", "--all", "--sparse"]);
    const [tree, headTree] = [await writeTree(), await git(place, ["rev-parse", `${head}^{tree}`])];
    if (edits.length === 0 && tree === headTree) return null;
    // What was staged and then edited again is in neither the head nor the files.
    const others = [tree, "", headTree].includes(staged)
      ? []
      : [await picker.commitTree(staged, [head], "Staged edits\n")];
    return await picker.commitTree(
      tree,
      [head, ...others],
      `Edits in ${workspace.agent}'s workspace\n`,
    );
  } finally {
    rmSync(index, { force: true });
  }
}

/** Git rereads the files that are as new as its index. A copy with a later date would hide their edits. */
function copyIndex(from: string, to: string): void {
  const second = Math.floor(statSync(from).mtimeMs / 1000);
  copyFileSync(from, to);
  utimesSync(to, second, second);
}

/** A ref here cannot hold the work in a submodule, or in a repository made inside the workspace. */
async function nestedRepositories({ place, edits }: Contents): Promise<string[]> {
  const untracked = await gitLines(place, ["ls-files", "-z", "--others", "--exclude-standard"]);
  const isRepository = (path: string) => existsSync(join(place.cwd, path, ".git"));
  return [...new Set([...edits, ...untracked.filter((path) => path.endsWith("/"))])].filter(
    isRepository,
  );
}

function refuseNestedRepositories({ agent, path }: Workspace, nested: string[]): void {
  if (nested.length === 0) return;
  throw conflictError(
    "workspace_dirty",
    `${agent}'s workspace has work in another repository, which cannot be rescued: ${someOf(nested)}. ` +
      "Move it away or commit it first.",
    shellStep("see it", "git", "-C", path, "status"),
  );
}
