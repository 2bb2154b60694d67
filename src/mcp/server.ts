import {
  type CallToolResult,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { asMuError, messageOf } from "../model/errors.ts";
import { printable } from "../model/text.ts";
import type { Environment } from "../system/paths.ts";
import { Caller } from "../verbs/caller.ts";
import type { Lines } from "../verbs/define.ts";
import { refuseStrays } from "../verbs/input.ts";
import { errorLines, flatten } from "../verbs/views/layout.ts";
import { loadTools, type VerbTool } from "./tools.ts";

declare const PACKAGE_VERSION: string;

const INSTRUCTIONS = [
  "The task graph of this git repository.",
  "Claim a ready task, commit in its workspace, close it; land then gates and ships the commits.",
  "`name` is a task, or workstream/task. Give `workstream` only if there are several.",
  "A hint such as `git mu task list -w a -n 5` is the tool task_list, with workstream and limit;",
  "run other verbs in a shell.",
].join(" ");

/** Clients give up on a call that is silent for long. */
const HEARTBEAT_MS = 10_000;

/** Serves the tools on stdin and stdout until the client goes. */
export async function serve(cwd: string, env: Environment): Promise<void> {
  const [caller, tools] = await Promise.all([Caller.open(cwd, env), loadTools()]);
  const definitions = [...tools.values()].map(({ definition }) => definition);

  // The plain server, since verbs check their own input, and must give the same errors everywhere.
  const makeServer = () => {
    const server = new Server(
      { name: "git-mu", version: PACKAGE_VERSION },
      { capabilities: { tools: {} }, instructions: INSTRUCTIONS },
    );
    server.setRequestHandler("tools/list", () => ({ tools: definitions }));
    server.setRequestHandler("tools/call", ({ params }, { mcpReq }) => {
      const tool = tools.get(params.name);
      if (tool) return callTool(caller, tool, params.arguments ?? {}, mcpReq);
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no tool ${params.name}.`);
    });
    return server;
  };

  const transport = new StdioServerTransport();
  const gone = new Promise<void>((resolve) => {
    const close = transport.close.bind(transport);
    transport.close = () => close().finally(resolve);
  });
  serveStdio(makeServer, {
    transport,
    onerror: (error) => console.error(`warning: ${printable(messageOf(error))}`),
  });
  await gone;
  process.stdin.destroy();
  await caller.close();
}

async function callTool(
  caller: Caller,
  tool: VerbTool,
  input: Record<string, unknown>,
  { signal, notify, _meta }: ServerContext["mcpReq"],
): Promise<CallToolResult> {
  const warnings: string[] = [];
  const reply = (lines: Lines, exitCode: number): CallToolResult => {
    const text = flatten([warnings, lines, exitCode !== 0 && `(exit ${exitCode})`]).join("\n");
    return { content: [{ type: "text", text: printable(text) }], isError: exitCode !== 0 };
  };

  const progressToken = _meta?.progressToken;
  let count = 0;
  const progress = (message?: string) => {
    if (progressToken === undefined || signal.aborted) return;
    const params = { progressToken, progress: ++count, message };
    notify({ method: "notifications/progress", params }).catch(() => {});
  };
  const heartbeat = setInterval(progress, HEARTBEAT_MS);
  try {
    refuseStrays(tool.fields, input);
    const warn = (message: string) => warnings.push(`warning: ${message}`);
    const { text, exitCode } = await caller.call(tool.verb, input, { signal, warn, progress });
    return reply(text(), exitCode);
  } catch (thrown) {
    const error = asMuError(thrown);
    return reply(errorLines(error), error.exitCode);
  } finally {
    clearInterval(heartbeat);
  }
}
