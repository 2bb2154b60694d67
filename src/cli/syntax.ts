import type { Field } from "../verbs/define.ts";
import { kebab } from "../verbs/input.ts";

export function flagSyntax(key: string, field: Field): string {
  const value = field.type === "flag" ? "" : ` <${field.placeholder ?? PLACEHOLDERS[field.type]}>`;
  return `${field.short ? `-${field.short}, ` : ""}--${kebab(key)}${value}`;
}

export function argumentSyntax(key: string, field: Field): string {
  const name = `${kebab(key)}${field.type === "list" ? "..." : ""}`;
  return field.required ? `<${name}>` : `[${name}]`;
}

const PLACEHOLDERS = {
  string: "value",
  prose: "text",
  count: "n",
  number: "n",
  duration: "duration",
  list: "a,b",
};
