import { startBoard } from "./board.mjs";
import { test as base } from "./crew-fixtures.ts";

/** Adds `serve`, which starts a board that ends with the test. */
export const test = base.extend({
  serve: async ({ world: _removedLast }, use) => {
    const boards = [];
    await use(async (repo, ...flags) => {
      const board = await startBoard(repo, ...flags);
      boards.push(board);
      return board;
    });
    await Promise.all(boards.map(({ stop }) => stop()));
  },
});
