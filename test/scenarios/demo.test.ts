import { expect } from "vitest";
import { test } from "../support/fixtures.ts";

test("the demo catches a bad commit and lands all, for a user with no git identity", async ({
  world,
}) => {
  world.write({ "home/.gitconfig": "[commit]\ngpgSign = true\n" });

  const { path, clone, scenes } = await world
    .with({ MU_AGENT_NAME: "someone", MU_WORKSTREAM: "other" })
    .mu("demo sample");

  expect(scenes[2].steps[0].output).toMatch(/^Sent back top\..*fails gate test.*\nLanded /);
  const { items } = await world.at(clone).mu("task list");
  expect(items.map(({ landed }) => landed)).toEqual(
    Array(5).fill(expect.stringMatching(/^\w{40}$/)),
  );
  expect((await world.at(clone).start("node", ["--test"])).stdout).toMatch(/pass 6/);
  expect((await world.at(path).attempt("verify")).exitCode).toBe(0);
  expect((await world.attempt("demo sample")).error).toMatchObject({
    exitCode: 4,
    error: "not_empty",
  });
});
