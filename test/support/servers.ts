// Real git servers on loopback, which end with the test that started them.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, copyFileSync, mkdtempSync, rmSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished } from "vitest";
import { Repo } from "./repo.mjs";

export const SSHD = "/usr/sbin/sshd";
const NOBODY = 65534;

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

const isListening = (port) =>
  new Promise((resolve) => {
    const socket = connect(port, "127.0.0.1").on("error", () => resolve(false));
    socket.on("connect", () => resolve(!!socket.destroy()));
  });

/** Gives a function that stops it. */
async function serve(port, program, args, options) {
  const child = spawn(program, args, { ...options, stdio: "ignore" });
  const ended = once(child, "exit");
  const stop = async () => {
    child.kill("SIGKILL");
    await ended;
  };
  onTestFinished(stop);
  await expect.poll(() => isListening(port), { timeout: 60_000 }).toBe(true);
  return stop;
}

/** A private repository, which its owner's first push makes. */
export async function startGitea(program) {
  const port = await freePort();
  // Gitea does not run as root, so it gets a folder and a copy that another user can reach.
  const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  const home = mkdtempSync(join(tmpdir(), "mu-gitea-"));
  onTestFinished(() => rmSync(home, { recursive: true, force: true, maxRetries: 5 }));
  copyFileSync(program, join(home, "gitea"));
  new Repo(home).write({
    "app.ini": `WORK_PATH = ${home}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[repository]
ENABLE_PUSH_CREATE_USER = true
DEFAULT_PUSH_CREATE_PRIVATE = true
[cron.update_checker]
ENABLED = false
`,
  });
  for (const path of user.uid ? [home, join(home, "app.ini")] : []) chownSync(path, NOBODY, NOBODY);

  const [username, password] = ["crew", "s3cret-for-tests"];
  const gitea = join(home, "gitea");
  const config = ["--config", join(home, "app.ini")];
  const options = { ...user, cwd: home, env: { PATH: "/usr/local/bin:/usr/bin:/bin", HOME: home } };
  const account = ["--username", username, "--password", password, "--email", "crew@example.com"];
  for (const args of [["migrate"], ["admin", "user", "create", ...account]]) {
    await execa(gitea, [...args, ...config], { ...options, extendEnv: false });
  }
  const stop = await serve(port, gitea, ["web", ...config], options);
  return { url: `http://127.0.0.1:${port}/${username}/app.git`, username, password, stop };
}

/** Serves the world's `remote.git` to one key. `ssh` is a command that uses it. */
export async function startSshd(world) {
  const port = await freePort();
  const path = (name) => join(world.path, name);
  for (const key of ["host-key", "key"]) {
    await execa("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", path(key)]);
  }
  await world.git("init --quiet --bare remote.git");
  world.write({
    "known-hosts": `[127.0.0.1]:${port} ${world.read("host-key.pub")}`,
    "sshd-config": `ListenAddress 127.0.0.1:${port}
HostKey ${path("host-key")}
AuthorizedKeysFile ${path("key.pub")}
PasswordAuthentication no
KbdInteractiveAuthentication no
PermitUserRC no
StrictModes no
MaxStartups 100
PidFile none
SetEnv HOME=${world.env.HOME}
`,
  });
  const stop = await serve(port, SSHD, ["-D", "-f", path("sshd-config")], {});
  const ssh = (key = "key") =>
    `ssh -F /dev/null -o IdentitiesOnly=yes -o UserKnownHostsFile=${path("known-hosts")} -i ${path(key)}`;
  return { url: `ssh://${userInfo().username}@127.0.0.1:${port}${path("remote.git")}`, ssh, stop };
}
