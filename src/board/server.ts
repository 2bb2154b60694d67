import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { marksOf } from "../flows/board/changes.ts";
import { Context, closeSession, openSession } from "../flows/context.ts";
import { asMuError, EXIT, messageOf } from "../model/errors.ts";
import type { Environment } from "../system/paths.ts";
import { readAssets } from "./assets.ts";
import { readPanel } from "./panels.ts";

const ADDRESS = "127.0.0.1";
/** Any other name may be a stranger's, pointed at this machine. Any port, for `ssh -L`. */
const OUR_HOST = /^(127\.0\.0\.1|localhost)(:\d+)?$/i;

const POLICY = [
  "default-src 'none'",
  ...["script", "style", "img", "connect"].map((kind) => `${kind}-src 'self'`),
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
];

const HEADERS = {
  "Content-Security-Policy": POLICY.join("; "),
  "Referrer-Policy": "no-referrer",
  "X-Content-Type-Options": "nosniff",
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Resource-Policy": "same-origin",
  "Cache-Control": "no-store",
};

const STATUS_OF_EXIT: Record<number, number> = { [EXIT.usage]: 400, [EXIT.notFound]: 404 };

/** Starts to serve. The token is the first part of every path: a cookie would go to other ports too. */
export async function openBoard(
  cwd: string,
  env: Environment,
  port: number,
  warn: (message: string) => void,
): Promise<{ url: string; closed: Promise<void> } | { refusal: string }> {
  const token = randomBytes(16).toString("hex");
  const assets = readAssets();
  const session = await openSession(cwd, env);

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const refuse = (status: number, why: string) => send(response, status, "text/plain", why);
    if (!OUR_HOST.test(request.headers.host ?? "")) return refuse(403, "Unknown host.");
    const [, given = "", name, query] =
      /^\/([^/?]*)(?:\/([^?]*))?\??(.*)/.exec(request.url ?? "") ?? [];
    if (!isSame(given, token)) return refuse(403, "Open the link that git mu board printed.");
    if (request.method !== "GET") return refuse(405, "The board is read-only.");
    if (name === undefined) {
      return void response.writeHead(308, { ...HEADERS, Location: `/${token}/` }).end();
    }

    const asset = assets.get(name);
    if (asset) return send(response, 200, asset.type, asset.body);
    const gone = new AbortController();
    response.on("close", () => gone.abort());
    const context = new Context(session, { warn, progress() {}, signal: gone.signal });
    if (name === "events") return stream(response, marksOf(context));
    const panel = await readPanel(context, name, new URLSearchParams(query));
    send(response, 200, "application/json", JSON.stringify(panel));
  }

  const server = createServer((request, response) => {
    answer(request, response).catch((thrown) => {
      const error = asMuError(thrown);
      const status = STATUS_OF_EXIT[error.exitCode] ?? 500;
      send(response, status, "application/json", JSON.stringify(error));
    });
  });
  try {
    await once(server.listen(port, ADDRESS), "listening");
  } catch (error) {
    return { refusal: messageOf(error) };
  }
  return {
    url: `http://${ADDRESS}:${(server.address() as AddressInfo).port}/${token}/`,
    closed: once(server, "close").then(() => closeSession(session)),
  };
}

function isSame(given: string, token: string): boolean {
  const [a, b] = [Buffer.from(given), Buffer.from(token)];
  return a.length === b.length && timingSafeEqual(a, b);
}

function send(response: ServerResponse, status: number, type: string, body: string): void {
  response.writeHead(status, { ...HEADERS, "Content-Type": `${type}; charset=utf-8` }).end(body);
}

/** Server-sent events. When they end, the browser connects again by itself. */
async function stream(response: ServerResponse, events: AsyncIterable<unknown>): Promise<void> {
  response.writeHead(200, { ...HEADERS, "Content-Type": "text/event-stream" });
  try {
    for await (const event of events) response.write(`data: ${JSON.stringify(event)}\n\n`);
  } catch (error) {
    response.write(`event: trouble\ndata: ${JSON.stringify(messageOf(error))}\n\n`);
  }
  response.end();
}
