import { createInterface } from "node:readline";
import { execa } from "execa";
import type { Host } from "../../crew/hosted.ts";
import { complaint } from "../../git/remote.ts";
import { failure, notFound, remoteError } from "../../model/errors.ts";
import type { Context } from "../context.ts";
import { programsFor } from "./address.ts";
import { MARK, type Reply, type Request } from "./protocol.ts";

const OPTIONS = [
  "BatchMode=yes",
  "RequestTTY=no",
  "RemoteCommand=none",
  "ConnectTimeout=15",
  "ServerAliveInterval=5",
  "ServerAliveCountMax=3",
].flatMap((option) => ["-o", option]);

const [NO_SUCH_COMMAND, SSH_FAILED] = [127, 255];

/**
 * One request, and its last reply. The request goes on stdin, so no shell sees any of it, and only
 * after the other side has spoken, so a link that never came up has provably done nothing.
 */
export async function exchange(context: Context, host: Host, request: Request, limitMs = 0) {
  const { feedback, env, session } = context;
  const { ssh, gitMu } = await programsFor(context, host);
  feedback.signal?.throwIfAborted();
  const args = ["-c", `${ssh} "$@"`, "ssh", ...OPTIONS, "--", host.name, `${gitMu} __relay`];
  const options = { cwd: session.cwd, env, extendEnv: false, buffer: false, reject: false };
  const child = execa("sh", args, options);
  const lines = createInterface({ input: child.stdout });
  let [stderr, isSent, isLate] = ["", false, false];
  child.stderr.on("data", (chunk) => {
    stderr = `${stderr}${chunk}`.slice(-4096);
  });
  const stop = () => lines.close();
  const giveUp = () => {
    isLate = true;
    stop();
  };
  const timer = limitMs ? setTimeout(giveUp, Math.min(limitMs, 2 ** 31 - 1)) : undefined;
  feedback.signal?.addEventListener("abort", stop);
  try {
    for await (const line of lines) {
      const reply = replyIn(line);
      if (!reply) continue;
      if ("warn" in reply) feedback.warn(`On ${host.name}: ${reply.warn}`);
      else if ("progress" in reply) feedback.progress(`On ${host.name}: ${reply.progress}`);
      else if (!("ready" in reply)) return reply;
      else {
        isSent = true;
        child.stdin.write(`${JSON.stringify(request)}\n`);
      }
    }
    feedback.signal?.throwIfAborted();
    // A shared connection may hold stderr open long after ssh has ended.
    if (!isLate) await Promise.race([child, new Promise((end) => setTimeout(end, 1000).unref())]);
  } finally {
    clearTimeout(timer);
    feedback.signal?.removeEventListener("abort", stop);
    for (const stream of child.stdio) stream?.destroy();
    child.kill();
  }

  const cause = isLate ? `No answer in ${Math.round(limitMs / 1000)} s.` : complaint(stderr);
  if (isSent) {
    const doubt = `The link to ${host.name} dropped, so ${request.verb} cannot be confirmed.`;
    throw remoteError("host_unconfirmed", `${doubt} ${cause}`.trim());
  }
  if (isLate || [SSH_FAILED, null].includes(child.exitCode)) {
    throw remoteError("host_unreachable", `${host.name} is out of reach. ${cause}`.trim());
  }
  if (child.exitCode === NO_SUCH_COMMAND) {
    throw notFound(
      "host_program_missing",
      `git-mu could not be started on ${host.name}. Install it there, or set mu.host.${host.name}.program. ${cause}`,
    );
  }
  throw failure(
    "host_mismatch",
    `${host.name} did not answer as this version of git-mu does. ${cause}`.trim(),
  );
}

function replyIn(line: string): Reply | undefined {
  const start = line.indexOf(MARK);
  try {
    return start < 0 ? undefined : JSON.parse(line.slice(start + MARK.length));
  } catch {
    // The link dropped in the middle of it.
    return undefined;
  }
}
