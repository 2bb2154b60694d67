import { expect } from "vitest";
import { range } from "./fixtures.ts";

/** 16 processes in 4 worktrees claim one task a round; exactly one may win. */
export async function raceForClaims(repo, rounds) {
  const places = [repo];
  for (const i of range(3)) {
    await repo.git("worktree add --quiet --detach", `../tree-${i}`);
    places.push(repo.at(`../tree-${i}`));
  }
  for (const round of range(rounds)) {
    await repo.add(`t${round}`);
    // On even rounds all share git's user name.
    const owner = (i) => (round % 2 ? ["--for", `w${i}`] : []);
    const claims = await Promise.all(
      range(16).map((i) => places[i % 4].attempt(`task claim t${round}`, ...owner(i))),
    );

    expect(claims.map(({ exitCode }) => exitCode).sort()).toEqual([0, ...Array(15).fill(4)]);
    const winner = claims.find(({ exitCode }) => exitCode === 0).json.task;
    expect((await repo.task(`t${round}`)).owner).toBe(winner.owner);
  }
}
