import { rmSync } from "node:fs";
import { createServer } from "node:net";
import { dirname } from "node:path";
import type { ControlReply, ControlRequest } from "../crew/control.ts";
import { messageOf } from "../model/errors.ts";

/** Serves the socket for as long as pi runs. Its folder is what keeps other users out. */
export function serveControl(path: string, handle: (request: ControlRequest) => Promise<void>) {
  const answer = async (line: string): Promise<ControlReply> => {
    try {
      await handle(JSON.parse(line));
      return {};
    } catch (error) {
      return { error: messageOf(error) };
    }
  };
  const server = createServer((socket) => {
    let received = "";
    socket.setEncoding("utf8").on("error", () => {});
    socket.on("data", async (text: string) => {
      received += text;
      if (text.endsWith("\n")) socket.end(`${JSON.stringify(await answer(received))}\n`);
    });
  });
  process.once("exit", () => rmSync(dirname(path), { recursive: true, force: true }));
  return new Promise<void>((resolve, reject) => {
    server.on("error", reject).listen(path, resolve).unref();
  });
}
