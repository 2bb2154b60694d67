import { createRequire } from "node:module";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

/** The built library, as a program would load it. */
export const library = () => createRequire(import.meta.url)("git-mu");

/** Opens a repository with the library, in the repository's environment and none of ours. */
export function openLibrary(repo, options = {}) {
  const unset = Object.fromEntries(Object.keys(process.env).map((name) => [name, undefined]));
  return library().open({ cwd: repo.path, env: { ...unset, ...repo.env }, ...options });
}

/** The SDK's client on `git mu mcp`. `tool` gives `{text, isError}`. */
export async function connectMcp(repo, { args = [], ...options } = {}) {
  const client = new Client({ name: "test", version: "1.0.0" }, options);
  const server = { command: "git", args: ["mu", "mcp", ...args], cwd: repo.path, env: repo.env };
  await client.connect(new StdioClientTransport(server));
  const tool = async (name, input = {}, call = undefined) => {
    const { content, isError } = await client.callTool({ name, arguments: input }, call);
    return { text: content[0].text, isError };
  };
  return Object.assign(client, { tool });
}
