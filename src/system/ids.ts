import { randomBytes } from "node:crypto";

/** 64 random bits as 16 hex digits. */
export const randomId = (): string => randomBytes(8).toString("hex");
