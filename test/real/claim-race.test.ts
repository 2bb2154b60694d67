import { test } from "../support/fixtures.ts";
import { raceForClaims } from "../support/races.ts";

test("16 processes in 4 worktrees claim one task, 50 rounds", { timeout: 600_000 }, ({ repo }) =>
  raceForClaims(repo, 50),
);
