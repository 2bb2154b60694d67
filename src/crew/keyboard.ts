import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { failure, timeoutError, usageError } from "../model/errors.ts";
import { printable } from "../model/text.ts";
import { sleep } from "../system/process.ts";
import { isWorking, readActivity } from "./activity.ts";
import type { Driver, Line } from "./driver.ts";
import { agentStep, dialogError, diedError } from "./errors.ts";
import { waitUntil } from "./status.ts";
import { isInLineMode, paste, press } from "./tmux.ts";

const CONFIRM_MS = 30_000;
/** A steering prompt may be taken only when a long tool call ends. */
const CONFIRM_STEER_MS = 2000;
/** Longer than programs wait to tell a lone Escape from the start of a sequence. */
const LONE_ESCAPE_MS = 600;
/** What a terminal in line mode keeps of a line, less room for the marks around a paste. */
const LINE_BYTES = process.platform === "linux" ? 4080 : 1000;

/** The terminal would drop the rest of a long line without a sign. */
export async function refuseIfCut({ env, pane, agent }: Line, text: string): Promise<void> {
  const lines = printable(text).split("\n");
  if (lines.every((line) => Buffer.byteLength(line) <= LINE_BYTES)) return;
  if (!(await isInLineMode(env, pane))) return;
  throw usageError(
    "line_too_long",
    `${agent.name}'s terminal is in line mode, which takes ${LINE_BYTES} bytes a line. The prompt was not sent: break its long lines, or name a file that holds it.`,
  );
}

/** Control characters are spelled out, since one could end the paste and type the rest as keys. */
export async function enter({ env, pane, agent }: Line, text: string): Promise<void> {
  const halfDone = join(agent.directory, "typing");
  // A send that was killed before its Enter has left its text behind.
  if (existsSync(halfDone)) await press(env, pane, "C-u");
  writeFileSync(halfDone, "");
  await paste(env, pane, printable(text));
  if (readActivity(agent.directory).state === "needs_permission") {
    throw dialogError(agent, "It opened during the paste, so the prompt was not submitted.");
  }
  await press(env, pane, "Enter");
  rmSync(halfDone, { force: true });
}

export async function typePrompt(line: Line, text: string): Promise<true | null> {
  const { agent, signal } = line;
  await refuseIfCut(line, text);
  const before = readActivity(agent.directory);
  await enter(line, text);
  if (before.state === "unknown") return null;
  const isTaken = ({ prompts, runs }: typeof before) =>
    prompts > before.prompts || (!isWorking(before) && runs > before.runs);
  const limit = isWorking(before) ? CONFIRM_STEER_MS : CONFIRM_MS;
  const after = await waitUntil(agent, isTaken, limit, signal);
  if (isTaken(after)) return true;
  if (after.dead) throw diedError(agent, "It did not take the prompt.");
  if (isWorking(before)) return null;
  throw failure(
    "not_confirmed",
    `The prompt was typed, but ${agent.name} did not confirm it. Look before you send it again.`,
    agentStep("see its screen", "read", agent),
  );
}

export const stillBusy = ({ agent }: Line) =>
  timeoutError(
    "agent_busy",
    `${agent.name} did not stop.`,
    agentStep("signal the commands that it runs", "kick", agent),
  );

/** For any program that reads a terminal. */
export const keyboardDriver: Driver = {
  queues: false,
  prompt: typePrompt,

  async abort(line) {
    await press(line.env, line.pane, "Escape");
    const after = await waitUntil(line.agent, (now) => !isWorking(now), CONFIRM_MS, line.signal);
    if (isWorking(after)) throw stillBusy(line);
    if (after.dead) return;
    if (after.state === "unknown") await sleep(LONE_ESCAPE_MS);
    // Readline joins Escape to the next key, and a terminal in line mode keeps it as text.
    await press(line.env, line.pane, "C-u");
  },

  async newContext(line) {
    const before = readActivity(line.agent.directory);
    await enter(line, "/clear");
    if (before.state === "unknown") return;
    // An agent need not report a new context, so this is only a pause that it can cut short.
    await waitUntil(line.agent, (now) => now.contexts > before.contexts, 2000, line.signal);
  },
};
