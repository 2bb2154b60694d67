export type {
  CallOptions,
  LogEntry,
  Mu,
  OpenOptions,
  State,
  Task,
  VerbInput,
  VerbName,
  VerbResult,
} from "./library/api.ts";
export { open } from "./library/open.ts";
export { ResultError } from "./library/result-error.ts";
export { EXIT, MuError } from "./model/errors.ts";
