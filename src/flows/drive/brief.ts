import { protectedPaths } from "../../config/gates.ts";
import { findTarget } from "../../config/target.ts";
import { type Ledger, verifyCommit, whyUnverified } from "../../gate/verify.ts";
import { briefText } from "../../model/brief.ts";
import { usageError } from "../../model/errors.ts";
import { reviewedTask } from "../../model/lifecycle.ts";
import { tasksById } from "../../model/state.ts";
import { shortId } from "../../model/text.ts";
import type { Context } from "../context.ts";
import { openLedger } from "../ship/gate-ledger.ts";
import type { Claimed } from "../task/claim.ts";
import { ownersWorkspace } from "../task/ownership.ts";
import { rangeToReview } from "../task/reviews.ts";
import { currentBase } from "../workspace/task-base.ts";

const OWN_TEXT_BYTES = 64 * 1024;

/** The prompt for a task. Its base is where its workspace was put, or else where one would be. */
export async function briefFor(context: Context, claimed: Claimed): Promise<string> {
  const { source, task, placed } = claimed;
  const position = (placed?.workspace ?? ownersWorkspace(context, source, task))?.position;
  const base = position?.task?.id === task.id ? position : await currentBase(context, claimed);
  const ledger = await openLedger(context, base.target);
  const { label } = await findTarget(context.repo, ledger.settings);
  const baseline = await verifyCommit(ledger, base.target);
  const footings = base.builtOn.map((footing) => footing.task);
  return briefText(source, task, {
    base: base.base,
    builtOn: tasksById(source.state, footings).map(({ name }) => name),
    conflicts: placed?.conflicts ?? [],
    target: label,
    baseline: baseline.verified
      ? `${label} passed its gates at ${shortId(base.target)}`
      : `on ${label} at ${shortId(base.target)}, ${whyUnverified(baseline)}`,
    // A command in git config is one user's own, and may hold a secret.
    gates: (await ledger.rules.gatesFor(null)).map(({ name, command, source }) =>
      source === "config" ? `${name}: git mu gate run --gate ${name}` : `${name}: ${command}`,
    ),
    protectedPaths: protectedPaths(await ledger.rules.policy()),
    range: reviewedTask(source, task)?.progress.work ? await rangeToReview(context, claimed) : null,
    ownText: await ownText(ledger),
  });
}

/** From the target, so that no task can write the brief of the next, or of its own review. */
async function ownText({ rules, objects }: Ledger): Promise<string[]> {
  const policy = await rules.policy();
  const texts = policy.all("mu.brief.text");
  for (const path of policy.all("mu.brief.file").filter(Boolean)) {
    const file = await objects.find(`${rules.tip}:${path.replace(/^\.\//, "")}`);
    const refuse = (why: string) =>
      usageError("bad_setting", `mu.brief.file names ${JSON.stringify(path)}, which ${why}.`);
    if (file?.type !== "blob") throw refuse("is not a file on the target");
    if (file.content.length > OWN_TEXT_BYTES) throw refuse("is over the limit of 64 KB");
    if (file.content.includes(0)) throw refuse("is not UTF-8 text");
    texts.push(new TextDecoder().decode(file.content).replace(/\r\n?/g, "\n").trim());
  }
  return texts;
}
