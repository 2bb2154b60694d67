import { expect } from "vitest";
import { range, test } from "../support/fixtures.ts";
import {
  BROKEN,
  CHECK,
  doneTasks,
  gateTarget,
  goodTasks,
  MUCONFIG,
  namesIn,
  trailersOn,
} from "../support/shipping.ts";

const names = range(16).map((i) => `t${i}`);

test.for(names)(
  "with %s bad, the other 15 land in at most 6 gate runs",
  async (bad, { world, repo, remote }) => {
    await gateTarget(repo, MUCONFIG, { "check.sh": `printf . >>"$HOME/runs"\n${CHECK}` });
    await doneTasks(repo, { ...goodTasks(...names), [bad]: { "bad.js": BROKEN } });
    world.write({ "home/runs": "" });

    const { json } = await repo.attempt("land");

    expect(namesIn(json.ejected)).toEqual([bad]);
    expect(await trailersOn(remote)).toEqual(names.filter((name) => name !== bad));
    expect(json.gateRuns).toBe(world.read("home/runs").length);
    expect(json.gateRuns).toBeLessThanOrEqual(6);
  },
);
