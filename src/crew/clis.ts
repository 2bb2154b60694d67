import { shellQuote } from "../model/command.ts";
import { usageError } from "../model/errors.ts";
import { NAME } from "../model/names.ts";
import { type Environment, packagePath } from "../system/paths.ts";
import { isInstalled } from "./programs.ts";

/** How one kind of agent CLI is attached to, and where its state comes from. */
export interface Cli {
  source: "extension" | "hooks" | "signal";
  /** The npm package that has it. */
  package?: string;
  /** Attaches us for one launch, with nothing installed in the user's home. */
  attach(): string[];
  /** Continues a conversation. */
  resume?(session: string, transcript: string): string[];
}

/** The same for every agent, since Codex asks for a new review whenever a hook's text changes. */
const hookCommand = () => `${shellQuote(packagePath("bin", "git-mu"))} agent signal --hook`;

const HOOKS = ["SessionStart", "UserPromptSubmit", "PermissionRequest", "PostToolUse", "Stop"];

const CLIS: Record<string, Cli> = {
  pi: {
    source: "extension",
    package: "@earendil-works/pi-coding-agent",
    attach: () => ["-e", packagePath("dist", "pi.mjs")],
    resume: (_session, transcript) => ["--session", transcript],
  },
  claude: {
    source: "hooks",
    package: "@anthropic-ai/claude-code",
    attach() {
      const handlers = [{ hooks: [{ type: "command", command: hookCommand() }] }];
      const events = [...HOOKS, "PostToolUseFailure", "StopFailure"];
      const hooks = Object.fromEntries(events.map((event) => [event, handlers]));
      return ["--settings", JSON.stringify({ hooks })];
    },
    resume: (session) => ["--resume", session],
  },
  codex: {
    source: "hooks",
    package: "@openai/codex",
    attach() {
      const handlers = `[{hooks=[{type="command",command=${JSON.stringify(hookCommand())}}]}]`;
      const events = [...HOOKS, "Interrupt"];
      return ["--no-daemon", ...events.flatMap((event) => ["-c", `hooks.${event}=${handlers}`])];
    },
    resume: (session) => ["resume", session],
  },
};

const OTHER: Cli = { source: "signal", attach: () => [] };

export const KNOWN_CLIS = Object.keys(CLIS);

export const cliOf = ({ cli }: { cli: string }): Cli =>
  (Object.hasOwn(CLIS, cli) && CLIS[cli]) || OTHER;

/** The program that a shell command starts, if it begins with a plain word. */
export const programOf = (command: string): string | undefined =>
  /^\s*([\w@%+:,./-]+)(\s|$)/.exec(command)?.[1];

const overrideOf = (env: Environment, cli: string) =>
  env[`MU_${cli.toUpperCase().replaceAll("-", "_")}_COMMAND`];

const usualCli = (env: Environment) =>
  KNOWN_CLIS.find((cli) => overrideOf(env, cli) || isInstalled(env, cli)) ?? "pi";

/** A command with no key is a known CLI only if its program has that name. */
export function chooseCli(env: Environment, key: string | undefined, given: string | undefined) {
  if (given?.trim() === "") throw usageError("usage", "--command is empty.");
  const named = KNOWN_CLIS.find(
    (name) =>
      name ===
      programOf(given ?? "")
        ?.split("/")
        .at(-1),
  );
  const cli = key ?? (given === undefined ? usualCli(env) : (named ?? "command"));
  if (!NAME.test(cli)) {
    throw usageError("usage", "--cli takes a key such as pi. Give a command with --command.");
  }
  return { cli, command: (given ?? (overrideOf(env, cli) || cli)).trim() };
}
