import { edgeVerb } from "./edge-verb.ts";

export default edgeVerb("block", {
  summary: "Make a task wait for others",
  details: "A cycle is refused, with its path.",
});
