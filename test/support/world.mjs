import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { Repo } from "./repo.mjs";

export const PROJECT = fileURLToPath(new URL("../..", import.meta.url));

const GIT_CONFIG = `[user]
  name = Test User
  email = user@example.com
[init]
  defaultBranch = main
[maintenance]
  auto = false
`;

/** A throwaway machine: its own home, git identity and state, with the built CLI on its path. */
export class World extends Repo {
  static create() {
    const path = mkdtempSync(join(process.env.MU_TEST_FOLDER, "world-"));
    const home = join(path, "home");
    mkdirSync(home);
    writeFileSync(join(home, ".gitconfig"), GIT_CONFIG);
    return new World(path, {
      PATH: [join(PROJECT, "bin"), dirname(process.execPath), process.env.PATH].join(delimiter),
      HOME: home,
      LANG: "C.UTF-8",
      GIT_CONFIG_NOSYSTEM: "1",
      XDG_CACHE_HOME: join(process.env.MU_TEST_FOLDER, "cache"),
    });
  }

  /** A repository with one commit and no remote. */
  async init(name = "repo", ...flags) {
    await this.git("init --quiet", ...flags, name);
    const repo = this.at(name);
    await repo.commit({ "README.md": "A project\n" }, "Start");
    return repo;
  }

  /** Makes a bare `origin` for a repository, and pushes `main` to it. */
  async addRemote(repo, name = "remote.git", ...flags) {
    await this.git("init --quiet --bare", ...flags, name);
    await repo.git("remote add origin", join(this.path, name));
    await repo.git("push --quiet --set-upstream origin main");
    return this.at(name);
  }

  async clone(remote, name, ...flags) {
    await this.git("clone --quiet", ...flags, remote.path ?? remote, name);
    return this.at(name);
  }

  remove() {
    if (!process.env.MU_TEST_KEEP)
      rmSync(this.path, { recursive: true, force: true, maxRetries: 5 });
  }
}

export const range = (length) => Array.from({ length }, (_, i) => i);
