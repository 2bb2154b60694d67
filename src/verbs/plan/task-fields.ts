import type { Fields } from "../define.ts";

/** What `task add` and `task update` both set. */
export const taskFields = {
  title: { type: "prose", short: "t", limit: "title", help: "what is to be done" },
  impact: { type: "number", short: "i", help: "its worth, from 1 to 100; 50 unless given" },
  effortDays: { type: "number", short: "e", placeholder: "days", help: "its cost; 1 unless given" },
  files: {
    type: "list",
    placeholder: "globs",
    help: "its ground: tasks whose grounds overlap are never dispatched together",
  },
  labels: { type: "list", help: "free labels" },
} as const satisfies Fields;
