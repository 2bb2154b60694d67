import { failure } from "../model/errors.ts";
import { sleep } from "../system/process.ts";
import { effectOf, isWorking, readActivity, updateActivity } from "./activity.ts";
import type { Driver, Line } from "./driver.ts";
import { agentStep, dialogError } from "./errors.ts";
import { enter, stillBusy, typePrompt } from "./keyboard.ts";
import { inputBox } from "./screen.ts";
import { isClaudeAtRest } from "./silent-ends.ts";
import { observeOne, waitUntil } from "./status.ts";
import { capture, paste, press } from "./tmux.ts";

const LOOK_MS = 40;
/** A screen that is being redrawn may lack its input box for a moment. */
const REDRAW_MS = 3000;
/** Text that no key removes for this long is a hint that the CLI shows, and no draft. */
const HINT_MS = 1000;
const ANSWER_MS = 30_000;

async function boxOf({ env, pane, agent }: Line): Promise<string | undefined> {
  return inputBox(agent.cli, (await capture(env, pane)) ?? "");
}

/** Some dialogs fire no hook, so only an input box on the screen shows that typing is safe. */
async function requireBox(line: Line): Promise<string> {
  for (const until = Date.now() + REDRAW_MS; ; await sleep(LOOK_MS)) {
    const box = await boxOf(line);
    if (box !== undefined) return box;
    if (Date.now() >= until) throw dialogError(line.agent, "Nothing was sent.");
  }
}

/** An aborted prompt returns to the box, and would be sent again in front of the next. */
async function emptyBox(line: Line): Promise<void> {
  let [box, changedAt] = [await requireBox(line), Date.now()];
  while (box !== "" && Date.now() - changedAt < HINT_MS) {
    // Ctrl-C would do it at once, but twice in a row it quits.
    await press(line.env, line.pane, ...Array(8).fill("C-u"));
    await sleep(LOOK_MS);
    const now = await requireBox(line);
    if (now !== box) [box, changedAt] = [now, Date.now()];
  }
}

/** Keeps the CLI from taking a prompt for a command, or its last word for one to complete. */
function asProse(text: string): string {
  const start = /^\s*[/!]/.test(text) ? "Prompt:\n" : "";
  return start + text + (/((^|\s)[@$:/]\S*|\\)$/.test(text.slice(-1000)) ? " " : "");
}

/** Codex fires no event for these commands. It has taken one when its box is empty again. */
async function codexCommand(line: Line, name: string, isDone: (screen: string) => boolean) {
  await emptyBox(line);
  const showsWithin = async (isMet: (screen: string) => boolean) => {
    for (const until = Date.now() + ANSWER_MS; Date.now() < until; await sleep(LOOK_MS)) {
      if (isMet((await capture(line.env, line.pane)) ?? "")) return;
    }
    throw notConfirmed(line, name);
  };
  await paste(line.env, line.pane, name);
  await showsWithin((screen) => screen.includes(`› ${name}`));
  await press(line.env, line.pane, "Enter");
  await showsWithin((screen) => inputBox("codex", screen) === "" && isDone(screen));
}

const notConfirmed = ({ agent }: Line, name: string) =>
  failure(
    "not_confirmed",
    `${agent.name} did not confirm ${name}. The prompt was not sent.`,
    agentStep("see its screen", "read", agent),
  );

async function prompt(line: Line, text: string): Promise<true | null> {
  await emptyBox(line);
  return typePrompt(line, asProse(text));
}

const claude: Driver = {
  queues: false,
  prompt,

  async abort(line) {
    const { env, agent, pane } = line;
    const { runs } = readActivity(agent.directory);
    await press(env, pane, "Escape");
    let restingLooks = 0;
    for (const until = Date.now() + ANSWER_MS; restingLooks < 3; await sleep(2 * LOOK_MS)) {
      const status = await observeOne(env, agent);
      if (status.runs > runs) return;
      if (Date.now() >= until) throw stillBusy(line);
      const isAtRest = isClaudeAtRest(status.view?.title ?? "", (await capture(env, pane)) ?? "");
      restingLooks = isAtRest ? restingLooks + 1 : 0;
    }
    await updateActivity(agent.directory, (now) =>
      now.runs === runs ? effectOf({ event: "end" }, now) : {},
    );
  },

  async newContext(line) {
    const { contexts } = readActivity(line.agent.directory);
    await emptyBox(line);
    await enter(line, "/clear");
    const after = await waitUntil(
      line.agent,
      (now) => now.contexts > contexts,
      ANSWER_MS,
      line.signal,
    );
    if (after.contexts === contexts) throw notConfirmed(line, "/clear");
  },
};

const codex: Driver = {
  queues: false,
  prompt,

  async abort(line) {
    const { runs } = readActivity(line.agent.directory);
    await press(line.env, line.pane, "Escape");
    const after = await waitUntil(line.agent, (now) => now.runs > runs, ANSWER_MS, line.signal);
    if (after.runs === runs) throw stillBusy(line);
    // Escape leaves the command that it was running.
    if (!isWorking(after)) await codexCommand(line, "/stop", () => true);
  },

  // The old prompts, which start with the same mark as the box, are gone from a new context.
  newContext: (line) =>
    codexCommand(line, "/clear", (screen) => screen.match(/^›/gm)?.length === 1),
};

export const hookedDriver = (cli: string): Driver => (cli === "claude" ? claude : codex);
