import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { ifPresent } from "../system/files.ts";
import type { Environment } from "../system/paths.ts";
import { type Activity, effectOf, type Report, updateActivity } from "./activity.ts";
import type { Agent } from "./records.ts";
import { inputBox } from "./screen.ts";
import { capture } from "./tmux.ts";

// No hook fires when Codex meets an API error, when Escape stops Claude Code, or when a person
// answers a dialog. The transcript and the pane's title tell instead.

const TAIL_BYTES = 64 * 1024;
/** The title lags a little behind the hooks. */
const TITLE_LAG_MS = 2000;

export const hasSpinner = (title: string): boolean => /^[\u2800-\u28ff◐◑◒◓]/.test(title);

export const isClaudeAtRest = (title: string, screen: string): boolean =>
  !hasSpinner(title) &&
  inputBox("claude", screen) !== undefined &&
  !/esc to interrupt.*$/i.test(screen);

/** Records what has happened to an agent at work without a word from it. True if anything has. */
export async function noticeSilentChange(
  env: Environment,
  agent: Agent,
  seen: Activity,
  title: string | undefined,
): Promise<boolean> {
  const found = fromTranscript(seen) ?? (title && (await fromTitle(env, agent, seen, title)));
  if (!found) return false;
  await updateActivity(agent.directory, (now) =>
    now.since === seen.since && now.prompts === seen.prompts ? effectOf(found, now) : {},
  );
  return true;
}

async function fromTitle(
  env: Environment,
  agent: Agent,
  { state, since }: Activity,
  title: string,
) {
  if (Date.now() - since < TITLE_LAG_MS) return undefined;
  if (state === "needs_permission" && hasSpinner(title)) return { event: "working" } as const;
  if (state !== "busy" || !agent.pane || !title.startsWith("✳")) return undefined;
  const screen = await capture(env, agent.pane);
  if (screen === undefined) return undefined;
  if (inputBox("claude", screen) === undefined) return { event: "dialog" } as const;
  return isClaudeAtRest(title, screen) ? ({ event: "end" } as const) : undefined;
}

function fromTranscript({ transcript, since }: Activity): Report | undefined {
  const lines =
    (transcript &&
      ifPresent(() => tailOf(transcript))
        ?.split("\n")
        .slice(0, -1)) ||
    [];
  const last = lines.findLast((line) =>
    /"type":"(task_complete|task_started|user|assistant)"/.test(line),
  );
  if (!last || !/"task_complete"|\[Request interrupted by user/.test(last)) return undefined;
  try {
    const { timestamp, payload, message, isSidechain } = JSON.parse(last);
    if (!(Date.parse(timestamp) >= since) || isSidechain) return undefined;
    if (payload?.error) return { event: "end", error: `${payload.error.message}` };
    const wasInterrupted = message?.content?.[0]?.text?.startsWith("[Request interrupted by user");
    return wasInterrupted ? { event: "end" } : undefined;
  } catch {
    // The tail began in the middle of that line.
    return undefined;
  }
}

function tailOf(path: string): string {
  const fd = openSync(path, "r");
  try {
    const buffer = Buffer.allocUnsafe(TAIL_BYTES);
    const from = Math.max(0, fstatSync(fd).size - TAIL_BYTES);
    return buffer.toString("utf8", 0, readSync(fd, buffer, 0, TAIL_BYTES, from));
  } finally {
    closeSync(fd);
  }
}
