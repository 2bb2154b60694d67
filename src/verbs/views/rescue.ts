import type { Rescue } from "../../flows/history/rescued.ts";
import { oneLine } from "../../model/text.ts";
import { isoTime, minute, table } from "./layout.ts";

export const rescueView = (rescue: Rescue) => ({ ...rescue, at: isoTime(rescue.at) });

export const rescueRows = (items: ReturnType<typeof rescueView>[]): string[] =>
  table(items.map(({ name, at, subject }) => [name, minute(at), oneLine(subject, 80)]));
