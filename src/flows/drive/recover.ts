import { isWorking } from "../../crew/activity.ts";
import { findAgent } from "../../crew/records.ts";
import { quickStatus } from "../../crew/status.ts";
import { sleep } from "../../system/process.ts";
import { GRACE_MS } from "../../system/shell.ts";
import type { Context } from "../context.ts";
import { isOffline, pull } from "../share/publish.ts";
import { tasksOwnedBy } from "../task/ownership.ts";
import { salvage, takeBack } from "./salvage.ts";
import {
  abandonSeat,
  freeSeat,
  isAbandoned,
  listSeats,
  type Seat,
  takeSeat,
  withSeatsLock,
} from "./seats.ts";

/**
 * Reopens the tasks that a killed `run` or `dispatch` left with nobody at work on them. That is no
 * fault of theirs, so it counts as no attempt. False if the remote had to be asked, and could not be.
 */
export async function recoverSeats(context: Context, workstream: string): Promise<boolean> {
  const { repo } = context;
  const abandoned = () => listSeats(repo, workstream).filter(isAbandoned);
  if (abandoned().length === 0) return true;
  const seats = new Set(
    await withSeatsLock(repo, workstream, () => abandoned().map((seat) => takeSeat(repo, seat))),
  );
  try {
    // By then the rest of each command's process group has been killed too.
    await sleep(GRACE_MS + 200);
    // The remote may have accepted a claim that this clone never recorded.
    if (!(await isOffline(context)) && (await pull(context, [workstream])) === false) return false;
    for (const seat of seats) {
      await recover(context, seat);
      freeSeat(repo, seat);
      seats.delete(seat);
    }
    return true;
  } finally {
    for (const seat of seats) abandonSeat(repo, seat);
  }
}

async function recover(context: Context, seat: Seat): Promise<void> {
  const source = await context.store.read(seat.workstream);
  const owned = tasksOwnedBy(context, source, seat);
  const task = owned.find(({ id }) => id === seat.task);
  // Someone has given the workspace to another task since.
  if (!task && owned.length > 0) return;
  const agent = findAgent(context.repo, seat.workstream, seat.name);
  if (agent?.pane) {
    const status = quickStatus(agent);
    const wasSent = (status.sentAt ?? 0) >= (task?.progress.since ?? 0);
    // Typing a brief and confirming it are two steps, and some commands confirm nothing.
    if (!task || isWorking(status) || (wasSent && status.state === "unknown")) return;
  }
  if (!task) return void (await salvage(context, seat));
  const content = `The run of ${seat.name} was stopped.`;
  await takeBack(context, seat, task, { kind: "interrupted", content });
}
