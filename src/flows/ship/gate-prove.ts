import { closeSync, openSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { judge, requireGates, withBench } from "../../gate/judge.ts";
import { endOfOutput, lastLines } from "../../gate/output.ts";
import { localPath } from "../../git/repository.ts";
import { git, NO_HOOKS, tryGit } from "../../git/run.ts";
import { notFound, usageError } from "../../model/errors.ts";
import { shortId } from "../../model/text.ts";
import { ifPresent } from "../../system/files.ts";
import { randomId } from "../../system/ids.ts";
import { readBounded } from "../../system/stdin.ts";
import type { Context } from "../context.ts";
import { pickerFor } from "../picker.ts";
import { openCourt } from "./gate-court.ts";
import { commitToGate, gatesNamed } from "./gate-run.ts";

export interface ProveRequest {
  name: string;
  patch: string;
  expect: string;
  commit?: string | undefined;
}

export interface Proof {
  gate: string;
  proven: boolean;
  reason: string;
  /** The end of the output of the run that decided it. */
  output: string;
}

/** Shows that a gate can say no: it passes on a commit, and fails for the right reason with a fault. */
export async function proveGate(context: Context, request: ProveRequest): Promise<Proof> {
  const { name, expect } = request;
  if (!expect.trim())
    throw usageError("usage", "--expect is empty, and any output would match it.");
  const court = await openCourt(context);
  const commit = await commitToGate(context, request.commit);
  const [gate] = gatesNamed(await requireGates(court, commit), name);
  const faulty = await withFault(context, commit, resolve(context.session.cwd, request.patch));
  const disproof = (reason: string, output: string) => ({
    gate: name,
    proven: false,
    reason,
    output,
  });

  const { failure } = await judge(court, commit, [gate], {
    reuse: false,
    label: "the commit as it is",
  });
  if (failure)
    return disproof(
      `it fails without the fault (${failure.reason})`,
      endOfOutput(court.repo, failure),
    );
  // Not recorded: a pass would vouch for a tree that is known to be faulty.
  const { problem, output } = await withBench(court, faulty, (attempt) => attempt(gate));
  if (!problem) return disproof("it passes with the fault", lastLines(output));
  if (problem.startsWith("setup"))
    return disproof(`the fault stops it from running (${problem})`, lastLines(output));
  if (!output.includes(expect)) {
    return disproof(
      `it fails with the fault (${problem}), but does not print ${JSON.stringify(expect)}`,
      lastLines(output),
    );
  }
  return {
    gate: name,
    proven: true,
    reason: `it passes, and with the fault it fails printing ${JSON.stringify(expect)}`,
    output: lastLines(output),
  };
}

/** A commit that has the patch on top, made without touching any worktree. */
async function withFault(context: Context, commit: string, patch: string): Promise<string> {
  const { repo } = context;
  const env = { GIT_INDEX_FILE: localPath(repo, `prove-${randomId()}.index`) };
  const apply = (input: Uint8Array) =>
    tryGit(repo, [...NO_HOOKS, "apply", "--cached", "--whitespace=nowarn", "-"], { env, input });
  try {
    const { raw, tidied } = readPatch(patch);
    await git(repo, [...NO_HOOKS, "read-tree", commit], { env });
    // Its line ends may be the patched files' own, or an editor's.
    const asItIs = await apply(raw);
    const { exitCode, stderr } = asItIs.exitCode === 0 ? asItIs : await apply(tidied);
    if (exitCode !== 0) {
      throw usageError(
        "bad_patch",
        `${patch} does not apply to ${shortId(commit)}: ${stderr.trim()}`,
      );
    }
    const tree = await git(repo, [...NO_HOOKS, "write-tree"], { env });
    return await (await pickerFor(context)).commitTree(tree, [commit], "A fault\n");
  } finally {
    rmSync(env.GIT_INDEX_FILE, { force: true });
  }
}

function readPatch(path: string): { raw: Uint8Array; tidied: Uint8Array } {
  const fd = ifPresent(() => openSync(path, "r"));
  const raw = fd === undefined ? undefined : ifPresent(() => readBounded(fd, "import"));
  if (fd !== undefined) closeSync(fd);
  if (!raw) throw notFound("file_not_found", `There is no file ${path}.`);
  const text = new TextDecoder().decode(raw).replace(/\r\n?/g, "\n");
  return { raw, tidied: Buffer.from(text.endsWith("\n") ? text : `${text}\n`) };
}
