import { conflictError, failure } from "../model/errors.ts";
import type { Environment } from "../system/paths.ts";
import { markProcess, type ProcessMark, sleep } from "../system/process.ts";
import { runProgram } from "./programs.ts";

// All that we ask of tmux.

export interface Pane {
  /** The path of the server's socket. */
  server: string;
  id: string;
  launch: string;
  process: ProcessMark;
}

export interface PaneView {
  id: string;
  launch: string;
  exited: boolean;
  /** The name of the program in front. */
  program: string;
  title: string;
}

const SIZE = ["-x", "160", "-y", "50"];
const OPEN_TRIES = 4;

const chain = (...commands: string[][]) =>
  commands.flatMap((command, i) => (i === 0 ? command : [";", ...command]));

/** With no server named, the one that new panes go to. */
function tmux(env: Environment, server: string | null, args: string[], input?: string) {
  const named = env.MU_TMUX_SOCKET ? ["-L", env.MU_TMUX_SOCKET] : [];
  return runProgram(env, "tmux", ["-u", ...(server ? ["-S", server] : named), ...args], input);
}

export interface Opening {
  session: string;
  window: string;
  launch: string;
  /** Several words, so that tmux starts no login shell to read them. */
  argv: [string, string, ...string[]];
}

/** Makes a pane with a window of its own. It stays when its program exits, to show why. */
export async function openPane(env: Environment, opening: Opening): Promise<Pane> {
  const { session, window, launch, argv } = opening;
  const label = `mu${launch}`;
  const target = ["-t", `=${session}:=${label}`];
  const common = ["-d", "-n", label, "-P", "-F", "#{pane_id} #{pane_pid} #{socket_path}"];
  const mark = [
    ["set-option", "-p", ...target, "remain-on-exit", "on"],
    ["set-option", "-p", ...target, "@mu_launch", launch],
    ["set-option", ...target, "destroy-unattached", "off"],
    ["rename-window", ...target, window],
  ];
  const ways = [
    ["new-window", "-t", `=${session}:`],
    ["new-session", "-s", session, ...SIZE],
  ];
  let problem = "";
  // Another spawn may make the session first, and a server exits as its last pane closes.
  for (let tries = 0; tries < OPEN_TRIES; tries++) {
    for (const way of ways) {
      const made = await tmux(env, null, chain([...way, ...common, "--", ...argv], ...mark));
      const [, id, pid, server] = /^(%\d+) (\d+) (.+)$/m.exec(made.stdout) ?? [];
      if (!id || !server) problem = made.stderr;
      else if (made.ok) return { server, id, launch, process: markProcess(Number(pid)) };
      else {
        await tmux(env, server, ["kill-pane", "-t", id]);
        throw failure("tmux_failed", `tmux 3.2 or later is needed. This one says: ${made.stderr}`);
      }
    }
    await sleep(50 * tries);
  }
  throw failure("tmux_failed", `tmux could not make a pane: ${problem}`);
}

/** Our panes on one server. Undefined if it did not answer. */
export async function listPanes(env: Environment, server: string | null) {
  const format = "#{pane_id}|#{@mu_launch}|#{pane_dead}|#{pane_current_command}|#{pane_title}";
  const { ok, stdout } = await tmux(env, server, ["list-panes", "-a", "-F", format]);
  if (!ok) return undefined;
  return stdout.split("\n").flatMap((line): PaneView[] => {
    const [id = "", launch, dead, program = "", ...title] = line.split("|");
    return launch ? [{ id, launch, exited: dead === "1", program, title: title.join("|") }] : [];
  });
}

const NOT_OURS = "no-such-pane";

/** Runs commands only if the pane is still ours, which the server checks in the same step. */
function ifOurs({ id, launch }: Pane, commands: string[], { running = true } = {}): string[] {
  const isOurs = `#{==:#{@mu_launch},${launch}}`;
  // A paste into a pane whose program has exited crashes some versions of tmux.
  const test = running ? `#{&&:${isOurs},#{!=:#{pane_dead},1}}` : isOurs;
  return ["if-shell", "-F", "-t", id, test, commands.join(" ; "), `display-message -p ${NOT_OURS}`];
}

async function type(env: Environment, pane: Pane, command: string, text?: string): Promise<void> {
  // Copy mode would swallow the input, and a synchronized pane would pass it to its neighbours.
  const alone = `set-option -p -t ${pane.id} synchronize-panes off`;
  const typing = ifOurs(pane, [`copy-mode -q -t ${pane.id}`, alone, command]);
  const args = text ? chain(["load-buffer", "-b", pane.launch, "-"], typing) : typing;
  const { ok, stdout, stderr } = await tmux(env, pane.server, args, text);
  if (ok && !stdout.includes(NOT_OURS)) return;
  if (text) await tmux(env, pane.server, ["delete-buffer", "-b", pane.launch]);
  throw conflictError("pane_unreachable", `Could not type into the pane: ${stderr || "it ended"}.`);
}

export const paste = (env: Environment, pane: Pane, text: string) =>
  type(env, pane, `paste-buffer -p -r -d -b ${pane.launch} -t ${pane.id}`, text);

/** Keys by tmux's names for them. Never a user's text. */
export const press = (env: Environment, pane: Pane, ...keys: string[]) =>
  type(env, pane, `send-keys -t ${pane.id} ${keys.join(" ")}`);

/** The screen, after that many lines from above it. Undefined if the pane is out of reach. */
export async function capture(env: Environment, pane: Pane, history = 0) {
  const command = `capture-pane -p -J -S ${-Math.min(history, 1e6)} -t ${pane.id}`;
  const { ok, stdout } = await tmux(env, pane.server, ifOurs(pane, [command], { running: false }));
  return ok && stdout.trim() !== NOT_OURS ? stdout.replace(/ +$/gm, "").trimEnd() : undefined;
}

/** The pane's terminal gathers whole lines for its program, as it does for `cat` or `read`. */
export async function isInLineMode(env: Environment, pane: Pane): Promise<boolean> {
  const tty = await tmux(env, pane.server, ["display-message", "-p", "-t", pane.id, "#{pane_tty}"]);
  const modes = await runProgram(env, "/bin/sh", ["-c", 'stty -a < "$0"', tty.stdout.trim()]);
  return /\sicanon\b/.test(modes.stdout);
}

export async function killPane(env: Environment, server: string | null, launch: string) {
  const found = (await listPanes(env, server))?.find((pane) => pane.launch === launch);
  if (found) await tmux(env, server, ["kill-pane", "-t", found.id]);
}

/** The command that shows a pane to a person. */
export function attachCommand(env: Environment, { server, id }: Pane): string[] {
  const isInside = env.TMUX?.startsWith(`${server},`);
  return ["tmux", "-S", server, isInside ? "switch-client" : "attach-session", "-t", id];
}
