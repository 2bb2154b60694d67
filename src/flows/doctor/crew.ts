import { cliOf, KNOWN_CLIS } from "../../crew/clis.ts";
import { agentStep } from "../../crew/errors.ts";
import { isInstalled, runProgram } from "../../crew/programs.ts";
import { type AgentStatus, isIdle, isSwitchedOff } from "../../crew/status.ts";
import { shellStep } from "../../model/command.ts";
import { fullName } from "../../model/lookup.ts";
import type { Environment } from "../../system/paths.ts";
import { crewStatus } from "../crew/agents.ts";
import { type Check, type Finding, ok, problem, warning } from "./finding.ts";

/** tmux's pane options and formats; the first pi with every event that the extension needs. */
const OLDEST: Record<string, string> = { tmux: "3.2", pi: "0.87" };

const SOURCES = { extension: "its extension", hooks: "its hooks", signal: "`agent signal`" };

async function versionOf(env: Environment, program: string): Promise<string> {
  const { stdout } = await runProgram(env, program, [program === "tmux" ? "-V" : "--version"]);
  return /\d+\.[\d.]*\d\w?|\d+\.\d\w?/.exec(stdout)?.[0] ?? "(version unknown)";
}

export const crewTools: Check = async ({ env }) => {
  const installed = ["tmux", ...KNOWN_CLIS].filter((program) => isInstalled(env, program));
  const versions = await Promise.all(installed.map((program) => versionOf(env, program)));
  const findings = installed.flatMap((program, i) => {
    const [version = "", oldest] = [versions[i], OLDEST[program]];
    const isOld =
      oldest && /^\d/.test(version) && version.localeCompare(oldest, "en", { numeric: true }) < 0;
    const which = shellStep("see which one runs", "command", "-v", program);
    return isOld
      ? warning(`${program} ${version} is too old. Install ${oldest} or later.`, which)
      : [];
  });
  const found = installed.map((program, i) => `${program} ${versions[i]}`);
  if (!installed.includes("tmux")) found.push("no tmux, which agents need");
  const off = (["MU_NUDGE", "MU_DELEGATE"] as const).filter((name) => isSwitchedOff(env, name));
  return [
    ok(found.join(", ")),
    ...findings,
    ...(off.length > 0 ? [ok(`Off: ${off.join(", ")}`)] : []),
  ];
};

export const agents: Check = async (context) =>
  (await crewStatus(context)).map((status) => findingFor(context.env, status));

function findingFor(env: Environment, status: AgentStatus): Finding {
  const { agent, dead, view, state } = status;
  const name = fullName(agent, agent);
  const close = agentStep("or end it", "close", agent);
  if (dead)
    return problem(`${name} has died.`, agentStep("start it again", "resume", agent), close);
  if (!view)
    return warning(`tmux does not show ${name}'s pane.`, agentStep("end it", "close", agent));
  const { source } = cliOf(agent);
  const attach = agentStep("see its pane", "attach", agent);
  if (state === "unknown") {
    const message = `${name} is unknown: nothing has come from ${SOURCES[source]}.`;
    return source === "signal" ? ok(message) : warning(message, attach);
  }
  const message = `${name} is ${state}, by ${SOURCES[source]}`;
  if (state === "needs_permission") return warning(message, attach);
  return ok(isIdle(env, status) ? `${message}, and idle` : message);
}
