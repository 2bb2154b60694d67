import { expect } from "vitest";
import { spawnCli, test } from "../support/cli-fixtures.ts";
import { range } from "../support/fixtures.ts";

for (const [cli, count] of Object.entries({ pi: 200, claude: 50, codex: 50 })) {
  test(`${count} fresh sends to ${cli} lose and repeat none`, { timeout: 900_000 }, async ({
    repo,
    crew,
    model,
  }) => {
    await spawnCli(crew, repo, "worker", cli);

    for (const i of range(count)) {
      const answer = await crew.ask(repo, "worker", `SAY: answer ${i}`, "--fresh");
      expect(answer).toMatchObject({ lastText: `answer ${i}`, runs: i + 1 });
    }

    const contexts = model.turns.map(({ prompts }) => prompts.map((prompt) => prompt.trim()));
    expect(contexts).toEqual(range(count).map((i) => [`SAY: answer ${i}`]));
  });
}
