import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { expect } from "vitest";
import { test } from "../support/crew-fixtures.ts";
import { needs, range } from "../support/fixtures.ts";

const PATIENCE = { timeout: 30_000 };
const BASH_COMPLETION = "/usr/share/bash-completion/bash_completion";
const ZSH = "PS1='$ '; autoload -U compinit; compinit -u";

/** Each shell's start-up file, with the line that `git mu help completion` gives. */
const SHELLS = [
  [
    "bash",
    "by eval",
    ".bashrc",
    `PS1='$ '; . ${BASH_COMPLETION}; eval "$(git mu completion bash)"`,
  ],
  ["zsh", "by eval", ".zshrc", `${ZSH}; eval "$(git mu completion zsh)"`],
  ["zsh", "from fpath", ".zshrc", `git mu completion zsh > ~/_git-mu; fpath+=(~); ${ZSH}`],
  [
    "fish",
    "by source",
    ".config/fish/config.fish",
    `function fish_prompt; echo '$ '; end; set fish_greeting; set -g fish_autosuggestion_enabled 0
     git mu completion fish | source`,
  ],
];

/** Opens a pane, and gives what it shows. */
async function openPane(crew, repo, columns, rows, ...command) {
  const size = ["-x", `${columns}`, "-y", `${rows}`];
  await crew.tmux("-u", "new-session", "-d", "-s", "test", ...size, "-c", repo.path, ...command);
  return async () => (await crew.tmux("capture-pane", "-t", "=test:", "-p")).stdout.trimEnd();
}

for (const [shell, how, file, content] of SHELLS) {
  test(`${shell}, set up ${how}, completes after git mu and after git-mu`, async ({
    crew,
    world,
    repo,
    task,
    skip,
  }) => {
    needs({ task, skip }, spawnSync(shell, ["-c", "true"]).status === 0, shell);
    needs({ task, skip }, shell !== "bash" || existsSync(BASH_COMPLETION), "bash-completion");
    await repo.add("parser");
    await repo.add("cache");
    await repo.mu("task claim cache --for worker-1");
    await repo.mu("workstream init auth");
    await repo.add("tokens", "-w", "auth");
    repo.write({ "backlog.jsonl": "" });
    // With this folder there, fish does not start indexing man pages.
    const quiet = { ".local/share/fish/generated_completions/none": "" };
    world.at("home").write({ [file]: `${content}\n`, ...quiet });
    const screen = await openPane(crew, repo, 120, 24, shell, "-i");
    await expect.poll(screen, PATIENCE).toMatch(/\$$/);

    for (const program of ["git mu", "git-mu"]) {
      for (const [typed, completed] of [
        ["ta\tcla\t-w ap\tpa\t--ev\t", "task claim -w app parser --evidence"],
        [
          "-w app task list --owner wo\t--status=IN\t",
          "-w app task list --owner worker-1 --status=IN_PROGRESS",
        ],
        ["task show au\tt\t", "task show auth/tokens"],
        ["task block app/parser --by cache,pa\t", "task block app/parser --by cache,parser"],
        ["task import back\t", "task import backlog.jsonl"],
      ]) {
        await crew.tmux("send-keys", "-l", `${program} ${typed}`);
        await expect.poll(screen, PATIENCE).toContain(`$ ${program} ${completed}`);
        await crew.tmux("send-keys", "C-u", "C-l");
        await expect.poll(screen, PATIENCE).toBe("$");
      }
    }
  });
}

test("state --watch fits its pane, follows writes, and is drawn again on a resize", async ({
  crew,
  repo,
}) => {
  const titles = ["漢字".repeat(40), "🎉 ".repeat(50), "wide\t".repeat(30), "\x1b[2J".repeat(30)];
  const tasks = range(12).map((i) => ({
    name: `t${i}`,
    title: titles[i % 4],
    blockedBy: i > 5 ? ["t0"] : [],
  }));
  repo.write({ "plan.json": JSON.stringify(tasks) });
  await repo.mu("task import plan.json");
  const screen = await openPane(crew, repo, 80, 24, "git", "mu", "state", "--watch");
  // With -J, tmux joins the lines that wrapped.
  const joined = async () =>
    (await crew.tmux("capture-pane", "-t", "=test:", "-pJ")).stdout.trimEnd();
  const expectFitted = async (pattern) => {
    await expect.poll(screen, PATIENCE).toMatch(pattern);
    expect((await joined()).split("\n").length).toBe((await screen()).split("\n").length);
  };

  await expectFitted(/^app: 12 tasks.*漢字.*Next: git mu task claim \S+$/s);
  await repo.mu("task claim t1 --for worker-1");
  await expectFitted(/^app: 12 tasks.*In progress \(1\).*worker-1.*Next: .*$/s);
  await crew.spawn(repo, "helper");
  await expectFitted(/^app: 12 tasks.*Agents \(1\)\n +helper.*Next: .*$/s);
  await crew.tmux("resize-window", "-t", "=test:", "-x", "50", "-y", "10");
  await expectFitted(/^app: 12 tasks.*more lines\)\nNext: git mu task claim \S+$/s);
});
