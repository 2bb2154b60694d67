import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { quote, until } from "./crew.mjs";
import { PROJECT } from "./world.mjs";

const BIN = join(PROJECT, "test/agent-clis/node_modules/.bin");

export const CLIS = ["pi", "claude", "codex"];
export const hasAgentClis = [...CLIS, "node"].every((name) => existsSync(join(BIN, name)));

/**
 * Puts the pinned CLIs on a world's path, set up as by a user who has run each before and trusts
 * `repo`, with a dummy key and the scripted model. Call it before making anything with `with`.
 */
export async function useAgentClis(world, repo, model) {
  const home = world.at("home");
  // Only pi gets the newer Node.
  const launch = (name) =>
    `${name === "pi" ? `${quote(join(BIN, "node"))} ` : ""}${quote(join(BIN, name))}`;
  world.write(
    Object.fromEntries(
      CLIS.map((name) => [`clis/${name}`, `#!/bin/sh\nexec ${launch(name)} "$@"\n`]),
    ),
  );
  await world.start("chmod", ["-R", "+x", "clis"]);
  Object.assign(world.env, {
    PATH: `${join(world.path, "clis")}${delimiter}${world.env.PATH}`,
    SHELL: "/bin/bash",
    PI_OFFLINE: "1",
    PI_TELEMETRY: "0",
    PI_SKIP_VERSION_CHECK: "1",
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_AUTH_TOKEN: "dummy",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_AUTOUPDATER: "1",
    SCRIPTED_KEY: "dummy",
  });
  const provider = {
    baseUrl: `${model.url}/v1`,
    api: "openai-completions",
    apiKey: "dummy",
    models: [{ id: "scripted" }],
  };
  home.write({
    // Codex runs commands in a login shell, which sets a path of its own.
    ".bash_profile": `PATH=${quote(world.env.PATH)}\n`,
    ".pi/agent/models.json": JSON.stringify({ providers: { scripted: provider } }),
    ".pi/agent/settings.json": JSON.stringify({
      defaultProvider: "scripted",
      defaultModel: "scripted",
    }),
    ".claude.json": JSON.stringify({
      hasCompletedOnboarding: true,
      hasSeenAutoDefaultNudge: true,
      projects: { [repo.path]: { hasTrustDialogAccepted: true } },
    }),
    ".claude/settings.json": JSON.stringify({
      permissions: { defaultMode: "manual", allow: ["Bash"], ask: ["Bash(touch guarded)"] },
    }),
    ".codex/rules/default.rules": 'prefix_rule(pattern=["touch", "guarded"], decision="prompt")\n',
    ".codex/config.toml": `model = "scripted"
model_provider = "scripted"
approval_policy = "on-request"
sandbox_mode = "danger-full-access"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features = { apps = false, plugins = false }

[model_providers.scripted]
name = "scripted"
base_url = "${model.url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"

[projects.${JSON.stringify(repo.path)}]
trust_level = "trusted"
`,
  });
}

/** Spawns a real CLI. Codex asks its user to review our hooks, once for each home, and this user agrees. */
export async function spawnCli(crew, repo, name, cli, ...flags) {
  const { exitCode, error, stderr } = await repo.attempt(
    "agent spawn",
    name,
    "--cli",
    cli,
    ...flags,
  );
  if (error?.message.includes("Hooks need review")) {
    const { pane } = await crew.agent(repo, name);
    const shows = async (text) => (await repo.mu("agent read", name)).text.includes(text);
    await until(async () => {
      await crew.tmux("send-keys", "-t", pane, (await shows("› 2. Trust all")) ? "Enter" : "2");
      return shows("Ask Codex");
    });
  } else if (exitCode !== 0) throw new Error(stderr);
  return crew.agent(repo, name);
}
