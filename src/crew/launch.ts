import { mkdirSync, mkdtempSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { Repository } from "../git/repository.ts";
import { withoutRepositoryVariables } from "../git/run.ts";
import { shellQuote, shellStep } from "../model/command.ts";
import { notFound } from "../model/errors.ts";
import { digest } from "../model/names.ts";
import { writeAtomically } from "../system/files.ts";
import { randomId } from "../system/ids.ts";
import { type Environment, packagePath } from "../system/paths.ts";
import { updateActivity } from "./activity.ts";
import { cliOf, KNOWN_CLIS, programOf } from "./clis.ts";
import { isInstalled } from "./programs.ts";
import { type Agent, saveAgent } from "./records.ts";
import { openPane } from "./tmux.ts";

export type Launch = Pick<
  Agent,
  "name" | "workstream" | "cli" | "command" | "cwd" | "directory" | "owed"
>;

/** What tells of the caller's own terminal, or marks the caller as an agent. */
const CALLERS_OWN =
  /^(TERM|TERM_PROGRAM(_VERSION)?|TMUX_PANE|COLUMNS|LINES|PWD|OLDPWD|SHLVL|_|MU_(AGENT_NAME|AGENT_DIR|WORKSTREAM|CONTROL|ORCHESTRATOR|TASK|SLOT|PORT)|CLAUDECODE|CLAUDE_CODE_(ENTRYPOINT|SESSION_ID|CHILD_SESSION)|CODEX_THREAD_ID)$/;

/** A pane would inherit the server's environment. This keeps only what tmux says of the pane. */
const CLEAN_START = 'exec env -i TERM="$TERM" TMUX="$TMUX" TMUX_PANE="$TMUX_PANE" /bin/sh "$0"';

const SHELL_WORDS =
  /^(exec|cd|export|set|trap|read|while|until|for|if|case|eval|umask|ulimit|[.:])$/;

/** A unix socket's path holds about 100 bytes. */
const SOCKET_FOLDER_BYTES = 70;

export const sessionName = (repo: Repository, workstream: string): string =>
  `mu-${workstream}-${digest(repo.commonDir)}`;

export function requirePrograms(env: Environment, launch: { cli: string; command: string }): void {
  if (!isInstalled(env, "tmux")) {
    throw notFound("tmux_missing", "Agents run in tmux, which is not on the PATH. Install tmux.");
  }
  const program = programOf(launch.command);
  // A relative path is for the pane to find, in a workspace that may not exist yet.
  if (!program || SHELL_WORDS.test(program) || /^[^/]+\//.test(program)) return;
  if (isInstalled(env, program)) return;
  const source = cliOf(launch).package;
  throw notFound(
    "cli_missing",
    `${program} is not installed. Choose with --cli (${KNOWN_CLIS.join(", ")}) or --command.`,
    ...(source ? [shellStep("install it", "npm", "install", "-g", source)] : []),
  );
}

/** Starts the agent's CLI in a new pane, with the caller's environment and `variables`. */
export async function launchAgent(
  repo: Repository,
  launch: Launch,
  variables: Environment,
  extraArguments: string[] = [],
): Promise<Agent> {
  const { name, workstream, directory, cwd, command } = launch;
  const inherited = Object.fromEntries(
    Object.entries(withoutRepositoryVariables(repo.env)).filter(([key]) => !CALLERS_OWN.test(key)),
  );
  const cli = cliOf(launch);
  // Private, since it holds prompts and answers.
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  const agent = saveAgent({
    ...launch,
    reaped: [],
    launch: randomId(),
    startedAt: Date.now(),
    pane: null,
    control: cli.source === "extension" ? newSocketPath(repo.env) : null,
  });
  await updateActivity(directory, () => ({ state: "unknown", since: Date.now(), sentAt: null }));

  const exports = Object.entries({
    ...inherited,
    ...variables,
    PATH: [inherited.PATH, packagePath("bin")].filter(Boolean).join(delimiter),
    TMUX: undefined,
    MU_AGENT_NAME: name,
    MU_WORKSTREAM: workstream,
    MU_AGENT_DIR: directory,
    MU_CONTROL: agent.control ?? undefined,
  }).flatMap(([key, value]) =>
    value !== undefined && /^[A-Za-z_]\w*$/.test(key)
      ? `command export ${key}=${shellQuote(value)} 2>/dev/null`
      : [],
  );
  const words = [
    isPlainCall(command) ? `exec ${command}` : command,
    ...[...extraArguments, ...cli.attach()].map(shellQuote),
  ];
  // In a file that removes itself, since a command line is short and shows keys to other users.
  const script = join(directory, "start.sh");
  const lines = [
    'rm -f "$0"',
    ...exports,
    `cd ${shellQuote(cwd)} || exit`,
    `exec /bin/sh -c ${shellQuote(words.join(" "))}`,
  ];
  writeAtomically(script, `${lines.join("\n")}\n`, { mode: 0o600, durable: false });
  const pane = await openPane(inherited, {
    session: sessionName(repo, workstream),
    window: name,
    launch: agent.launch,
    argv: ["/bin/sh", "-c", CLEAN_START, script],
  });
  return saveAgent({ ...agent, pane });
}

/** One program and its arguments, which can be the pane's own process with no shell above it. */
function isPlainCall(command: string): boolean {
  const unquoted = command.replace(/'[^']*'|"(\\.|[^"\\])*"|\\./gs, "x");
  return !/[;&|(){}\n]/.test(unquoted) && !SHELL_WORDS.test(programOf(unquoted) ?? "exec");
}

/** In a new folder that only this user can enter. */
function newSocketPath({ XDG_RUNTIME_DIR, TMPDIR }: Environment): string {
  const fits = (path: string | undefined) => path && Buffer.byteLength(path) <= SOCKET_FOLDER_BYTES;
  const folder = [XDG_RUNTIME_DIR, TMPDIR].find(fits) ?? "/tmp";
  return join(mkdtempSync(join(folder, "git-mu-")), "control");
}
