import { lstatSync, mkdirSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { shellStep } from "../model/command.ts";
import { conflictError, failure, notFound } from "../model/errors.ts";
import { readText, writeAtomically } from "../system/files.ts";
import { type Environment, packagePath } from "../system/paths.ts";
import { isInstalled, runProgram } from "./programs.ts";

/** One thing that linking puts in a CLI's settings. */
interface Part {
  label: string;
  /** Throws if something of the user's is in its place. */
  isPresent(): boolean | Promise<boolean>;
  add(): unknown;
  remove(): unknown;
}

const NAME = "git-mu";
const SHIM_MARK = "// Made by `git mu link pi`.";

function settingsFolder(env: Environment, cli: string): string {
  const home = env.HOME || homedir();
  if (cli === "claude") return env.CLAUDE_CONFIG_DIR || join(home, ".claude");
  if (cli === "codex") return env.CODEX_HOME || join(home, ".codex");
  return (
    (!env.MU_PI_HOME && env.PI_CODING_AGENT_DIR) || join(env.MU_PI_HOME || home, ".pi", "agent")
  );
}

const notOurs = (path: string) =>
  conflictError(
    "link_exists",
    `${path} is not ours, so nothing was changed. Move it away first.`,
    shellStep("see it", "ls", "-ld", path),
  );

/** A link, so that an upgrade of the package upgrades the skill. */
function skill(path: string): Part {
  const remove = () => rmSync(path, { force: true });
  return {
    label: path,
    isPresent() {
      const found = lstatSync(path, { throwIfNoEntry: false });
      const isOurs = found?.isSymbolicLink() && readlinkSync(path).endsWith(`/skills/${NAME}`);
      if (found && !isOurs) throw notOurs(path);
      return !!found;
    },
    add() {
      remove();
      mkdirSync(dirname(path), { recursive: true });
      symlinkSync(packagePath("skills", NAME), path);
    },
    remove,
  };
}

function extension(path: string): Part {
  const source = JSON.stringify(packagePath("dist", "pi.mjs"));
  return {
    label: path,
    isPresent() {
      const found = readText(path);
      if (found !== undefined && !found.startsWith(SHIM_MARK)) throw notOurs(path);
      return found !== undefined;
    },
    add: () =>
      writeAtomically(path, `${SHIM_MARK}\nexport { linked as default } from ${source};\n`),
    remove: () => rmSync(path),
  };
}

/** The CLI edits its own settings, since only it knows their format and their locks. */
function mcpEntry(env: Environment, cli: string): Part {
  const scope = cli === "claude" ? ["--scope", "user"] : [];
  const isPresent = async () => (await runProgram(env, cli, ["mcp", "get", NAME])).ok;
  const change = async (...args: string[]) => {
    const { ok, stderr } = await runProgram(env, cli, ["mcp", ...args]);
    if (!ok) throw failure("link_failed", `${cli} mcp ${args[0]} failed: ${stderr}`);
  };
  return {
    label: `${cli}'s MCP server ${NAME}`,
    isPresent,
    add: async () => (await isPresent()) || change("add", ...scope, NAME, "--", "git", "mu", "mcp"),
    remove: () => change("remove", ...scope, NAME),
  };
}

/** Gives what it added or removed. */
export async function link(
  env: Environment,
  cli: string,
  remove: boolean,
  warn: (message: string) => void,
): Promise<string[]> {
  if (cli !== "pi" && !isInstalled(env, cli)) {
    if (!remove) throw notFound("cli_missing", `${cli} is not installed.`);
    warn(`${cli} is not installed, so any MCP server ${NAME} stays in its settings.`);
  }
  const folder = settingsFolder(env, cli);
  const parts = [
    skill(join(folder, "skills", NAME)),
    cli === "pi" ? extension(join(folder, "extensions", `${NAME}.js`)) : mcpEntry(env, cli),
  ];
  const present = await Promise.all(parts.map(async (part) => part.isPresent()));
  const chosen = parts.filter((_, i) => !remove || present[i]);
  for (const part of chosen) await (remove ? part.remove() : part.add());
  return chosen.map(({ label }) => label);
}
