import type { Host } from "../../crew/hosted.ts";
import { shellQuote, shellStep } from "../../model/command.ts";
import { usageError } from "../../model/errors.ts";
import type { Context } from "../context.ts";

/** Nothing that ssh could take for an option, or its config could hand to a shell. */
const HOST_NAME = /^(\w[\w.-]*@)?\w[\w.-]*$/;

/** `HOST:PATH`, or a host that has a path in git config. */
export async function parseHost(context: Context, text: string): Promise<Host> {
  const [, name = "", given] = /^([^:]*)(?::(.*))?$/s.exec(text) ?? [];
  if (!HOST_NAME.test(name) || given?.startsWith("//")) {
    throw usageError(
      "bad_host",
      `${JSON.stringify(text)} is not [USER@]HOST or [USER@]HOST:PATH. A port or an IPv6 address goes in your ssh config.`,
    );
  }
  const key = `mu.host.${name}.path`;
  const path = given || (await context.settings()).get(key);
  if (!path) {
    throw usageError(
      "no_host_path",
      `Say where the clone is on ${name}: --host ${name}:PATH, or set ${key}.`,
    );
  }
  return { name, path: path.replace(/^~(\/+|$)/, "").replace(/(?<=.)\/+$/, "") || "." };
}

/** Shell text: the ssh of this machine, and the `git-mu` of that one. */
export async function programsFor(context: Context, { name }: Host) {
  const settings = await context.settings();
  const { GIT_SSH_COMMAND, GIT_SSH } = context.env;
  return {
    ssh:
      settings.get("mu.sshcommand") ||
      GIT_SSH_COMMAND ||
      settings.get("core.sshcommand") ||
      shellQuote(GIT_SSH || "ssh"),
    gitMu: settings.get(`mu.host.${name}.program`) ?? "git-mu",
  };
}

/** A command for a person to run here, which runs `command` in the clone there. */
export async function commandOn(context: Context, host: Host, command: string): Promise<string> {
  const { ssh, gitMu } = await programsFor(context, host);
  const folder = `${host.path.startsWith("/") ? "" : "~/"}${shellQuote(host.path)}`;
  const there = `cd ${folder} && ${command.replace(/^git mu(?= )/, () => gitMu)}`;
  return `${ssh} ${shellStep("", "-t", host.name, there).command}`;
}
