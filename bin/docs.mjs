// Writes docs/commands.md from the built commands.
import { writeFileSync } from "node:fs";
import { commandsPage, readSections } from "./reference.mjs";

writeFileSync(new URL("../docs/commands.md", import.meta.url), commandsPage(readSections()));
