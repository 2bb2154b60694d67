import { once } from "node:events";
import { existsSync } from "node:fs";
import { connect, createServer } from "node:net";
import { test as base, quote } from "./crew-fixtures.ts";
import { needs } from "./fixtures.ts";
import { SSHD, startSshd } from "./servers.ts";
import { script } from "./sharing.ts";

/** Stands between ssh and its server on loopback, so that a test can break the link. */
class Wire {
  sockets = new Set();
  mode = "up";

  async open(serverPort) {
    this.server = createServer((near) => {
      const ends = this.mode === "up" ? [near, connect(serverPort, "127.0.0.1")] : [near];
      const cut = () => {
        for (const end of ends) this.sockets.delete(end.destroy());
      };
      for (const end of ends) this.sockets.add(end.on("error", cut).on("close", cut));
      if (this.mode === "up") near.pipe(ends[1]).pipe(near);
      if (this.mode === "down") cut();
    });
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    return this.server.address().port;
  }

  /** `up`, `down`, or `silent`, which takes a call and never answers. It drops the open links. */
  set(mode) {
    this.mode = mode;
    for (const socket of this.sockets) socket.destroy();
  }
}

/** Adds `box`: a real sshd, which every clone of the world knows by that name. */
export const test = base.extend({
  box: async ({ world, crew: _crew, remote: _remote, task, skip }, use) => {
    needs({ task, skip }, existsSync(SSHD), "OpenSSH's server");
    const server = await startSshd(world);
    const { port, username } = new URL(server.url);
    const wire = new Wire();
    const options = `-p ${await wire.open(Number(port))} -l ${username} -o HostName=127.0.0.1 -o "HostKeyAlias=[127.0.0.1]:${port}"`;
    const ssh = `${server.ssh()} ${options}`;
    const variables = Object.entries(world.env).map(([key, value]) => quote(`${key}=${value}`));
    const program = script(world, "far-mu", `exec env ${variables.join(" ")} git-mu "$@"`);
    await world.git("config --global mu.sshCommand", ssh);
    await world.git("config --global mu.host.box.program", program);
    await world.git("config --global mu.hostTimeout 60");
    await use({ wire, program, ssh });
    wire.set("down");
    wire.server.close();
  },
});
