import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { PROJECT } from "./world.mjs";

export const quote = (word) => `'${word.replaceAll("'", `'\\''`)}'`;

/** The command of a scripted agent. With `script`, it runs that for each prompt. */
export const scripted = (script) =>
  [process.execPath, join(PROJECT, "test/support/scripted-agent.mjs"), ...(script ? [script] : [])]
    .map(quote)
    .join(" ");

/** Gives what `check` gives, once that is truthy. */
export async function until(check, what = `${check}`) {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await delay(50)) {
    const result = await check();
    if (result) return result;
  }
  throw new Error(`Gave up waiting for ${what}`);
}

/** A tmux server of a world's own. In that world, `--cli scripted` is a scripted agent. */
export class Crew {
  constructor(world) {
    this.world = world;
    this.socket = `mu-test-${process.pid}-${basename(world.path)}`;
    mkdirSync(join(world.path, "prompts"));
    Object.assign(world.env, {
      MU_TMUX_SOCKET: this.socket,
      MU_SCRIPTED_COMMAND: scripted(),
      SCRIPTED_LOG: join(world.path, "prompts"),
      TMPDIR: world.path,
    });
  }

  tmux(...args) {
    return this.world.start("tmux", ["-L", this.socket, ...args]);
  }

  /** Spawns a scripted agent, and gives it once it has reported. */
  async spawn(repo, name, ...flags) {
    const { agent } = await repo.mu("agent spawn", name, "--cli", "scripted", ...flags);
    await repo.mu("agent wait", name);
    return agent;
  }

  /** The agent as `agent list` shows it. */
  async agent(repo, name) {
    return (await repo.mu("agent list")).items.find((agent) => agent.name === name);
  }

  /** Sends a prompt, and gives the agent's answer as `agent wait` does. */
  async ask(repo, name, text, ...flags) {
    const { runs } = await repo.mu("agent send", name, ...flags, "--", text);
    const waited = await repo.attempt("agent wait", name, "--after-runs", runs, "--timeout", 90);
    return waited.json.agents[0];
  }

  /** Every prompt that a scripted agent has taken. */
  prompts(name, workstream = "app") {
    const log = join(this.world.path, "prompts", `${workstream}.${name}`);
    const lines = existsSync(log) ? readFileSync(log, "utf8").split("\n").slice(0, -1) : [];
    return lines.map((line) => JSON.parse(line));
  }

  /** Waits for the agents to end, since they write to the home that is about to be removed. */
  async stop() {
    const format = "#{?pane_dead,,#{pane_pid}}";
    const { stdout } = await this.tmux("list-panes", "-a", "-F", format, ";", "kill-server");
    const groups = stdout.split("\n");
    await until(async () => {
      const running = (await this.world.start("ps", ["-A", "-o", "pgid=", "-o", "stat="])).stdout;
      return ![...running.matchAll(/(\d+) +[^Z ]\S*$/gm)].some(([, group]) =>
        groups.includes(group),
      );
    });
    rmSync(`/tmp/tmux-${process.getuid()}/${this.socket}`, { force: true });
  }
}
