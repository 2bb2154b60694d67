import { join } from "node:path";
import { expect } from "vitest";
import { PROJECT, test } from "../support/fixtures.ts";
import { Repo } from "../support/repo.mjs";

/** Installs into a new prefix with the machine's own npm settings, and runs the demo from there. */
async function installsAndRuns(world, ...args) {
  const prefix = join(world.path, "prefix");
  const install = await new Repo(world.path, process.env).start("npm", [
    "install",
    "-g",
    "--prefix",
    prefix,
    ...args,
  ]);
  expect(install.exitCode, install.stderr).toBe(0);

  const outside = world.env.PATH.split(":").filter((folder) => !folder.startsWith(PROJECT));
  const user = world.with({ PATH: [join(prefix, "bin"), ...outside].join(":") });
  const { clone } = await user.mu("demo sample");
  expect((await user.at(clone).mu("state")).counts).toMatchObject({
    open: 0,
    landable: 0,
    closed: 5,
  });
}

test("installed from npm pack, the demo runs", { timeout: 600_000 }, async ({ world }) => {
  const pack = ["pack", "--ignore-scripts", "--json", "--pack-destination", world.path];
  const [{ filename }] = JSON.parse(
    (await new Repo(PROJECT, process.env).start("npm", pack)).stdout,
  );

  await installsAndRuns(world, join(world.path, filename));
});

test("installed from a git URL as the README says, the demo runs", { timeout: 600_000 }, async ({
  world,
}) => {
  const source = await world.clone(PROJECT, "source");

  await installsAndRuns(world, "--install-links", `git+file://${source.path}`);
});
