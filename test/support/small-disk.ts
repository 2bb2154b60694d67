import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { needs } from "./fixtures.ts";
import { Repo } from "./repo.mjs";

/** A folder whose commands run in another process's mount namespace. */
class Inside extends Repo {
  constructor(
    path,
    env,
    readonly holder,
  ) {
    super(path, env);
  }

  start(program, args, options?) {
    const enter = ["--target", `${this.holder}`, "--user", "--mount", "--preserve-credentials"];
    const inFolder = ["sh", "-c", 'cd "$0" && exec "$@"', this.path];
    return super.start("nsenter", [...enter, ...inFolder, program, ...args], options);
  }
}

/** Runs the action on a copy of a repository, on a private 2 MB file system. It needs no root. */
export async function onSmallDisk(context, repo, action) {
  const path = join(repo.path, "../disk");
  mkdirSync(path);
  const mount = 'mount -t tmpfs -o size=2m small "$0" && cp -R "$1/." "$0" && echo && read _';
  const holder = spawn("unshare", [
    "--map-root-user",
    "--mount",
    "sh",
    "-c",
    mount,
    path,
    repo.path,
  ]);
  try {
    const isMounted = await Promise.race([
      once(holder.stdout, "data").then(() => true),
      once(holder, "close").then(
        () => false,
        () => false,
      ),
    ]);
    needs(context, isMounted, "Linux user namespaces, to mount a small file system");
    await action(new Inside(path, repo.env, holder.pid));
  } finally {
    holder.stdin.end();
  }
}
