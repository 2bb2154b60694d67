import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { until } from "./crew.mjs";

export const CHROMIUM = process.env.PATH.split(delimiter)
  .map((folder) => join(folder, "chromium"))
  .find((path) => existsSync(path));

/** Runs `git mu board` until `stop`. */
export async function startBoard(repo, ...flags) {
  const running = repo.start("git-mu", ["board", "--json", ...flags]);
  await until(() => running.output.stdout.endsWith("\n") || running.child.exitCode !== null);
  if (!running.output.stdout) throw new Error((await running).stderr);
  const stop = () => {
    running.child.kill();
    return running;
  };
  return { url: JSON.parse(running.output.stdout).url, stop };
}

/** A browser that can reach no other host. */
export async function startBrowser() {
  const { chromium } = await import("playwright-core");
  const args = [
    "--disable-gpu",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  ];
  return chromium.launch({ executablePath: CHROMIUM, args });
}
