import { expect } from "vitest";
import { range, test } from "../support/fixtures.ts";

/** What bash's completion function offers at the end of each line. */
async function offers(repo, lines) {
  const script = `eval "$(git mu completion bash)"
    for COMP_LINE; do COMP_POINT=\${#COMP_LINE}; _git_mu; echo "\${COMPREPLY[*]}"; done`;
  const { stdout, stderr } = await repo.start("bash", ["-c", script, "bash", ...lines]);
  expect(stderr).toBe("");
  return Object.fromEntries(lines.map((line, i) => [line, stdout.split("\n")[i]]));
}

const expectOffers = async (repo, cases) =>
  expect(await offers(repo, Object.keys(cases))).toEqual(cases);

test("bash completes verbs, flags, choices and names", async ({ world, repo }) => {
  await repo.add("parser");
  await repo.add("cache");
  await repo.mu("task claim cache --for worker-1");
  await repo.add("odd");
  await repo.with({ MU_AGENT_NAME: "w; echo" }).attempt("task claim odd");

  await expectOffers(repo, {
    "git mu comp": "completion",
    "git-mu task cl": "claim close",
    "git mu help task bl": "block",
    "git mu task add --bl": "--blocked-by --blocks",
    "git mu task close cache --as w": "wontfix",
    "git mu task list --status=IN": "IN_PROGRESS",
    "git mu --json task show ": "cache odd parser",
    'git mu task add -t "a \\" b" -b cache,p': "cache,parser",
    "git mu land odd parser ": "cache",
    "git mu task claim parser --for w": "worker-1",
    "git mu task note parser c": "",
  });
  await repo.mu("workstream init auth");
  await repo.add("tokens", "-w", "auth");
  await expectOffers(world, {
    "git -C repo mu -w a": "app auth",
    "git -C repo mu task show au": "auth/",
    "git -C repo mu task show auth/t": "auth/tokens",
    "git -C repo mu -w app task show p": "parser",
    "git mu task show ": "",
  });
});

test("a long list of names is cut, and keeps its common prefix", async ({ repo }) => {
  const names = [...range(1100).map((i) => `task-a${i}`), "task-b"];
  repo.write({ "plan.json": JSON.stringify(names.map((name) => ({ name }))) });
  await repo.mu("task import plan.json");

  const [offered] = Object.values(await offers(repo, ["git mu task show t"]));

  expect(offered.split(" ")).toHaveLength(1000);
  expect(offered).toMatch(/ task-b$/);
});
