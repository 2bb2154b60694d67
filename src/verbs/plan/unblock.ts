import { edgeVerb } from "./edge-verb.ts";

export default edgeVerb("unblock", { summary: "Stop a task waiting for others" });
