import { readFileSync } from "node:fs";
import { packagePath } from "../system/paths.ts";

const PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>git mu</title>
<link rel="icon" href="icon.svg">
<link rel="stylesheet" href="board-page.css">
<link rel="modulepreload" href="board-graph.mjs">
<script type="module" src="board-page.mjs"></script>
<body><noscript>The board needs JavaScript. In a terminal: git mu state --watch</noscript></body>
</html>
`;

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32">
<rect width="32" height="32" rx="8" fill="#3b5bdb"/>
<path d="M11 9v16m0-9a5 5 0 0 0 10 0V9v9q0 3 2.5 3" fill="none" stroke="#fff" stroke-width="2.8" stroke-linecap="round"/>
</svg>`;

/** Every file that is served, read once, so that no request names a path on the disk. */
export function readAssets(): Map<string, { type: string; body: string }> {
  const built = (name: string, type: string) =>
    [name, { type, body: readFileSync(packagePath("dist", name), "utf8") }] as const;
  return new Map([
    ["", { type: "text/html", body: PAGE }],
    ["icon.svg", { type: "image/svg+xml", body: ICON }],
    built("board-page.css", "text/css"),
    built("board-page.mjs", "text/javascript"),
    built("board-graph.mjs", "text/javascript"),
  ]);
}
