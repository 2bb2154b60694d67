import { availableParallelism } from "node:os";
import { step } from "../../model/command.ts";
import { bestFirst, ceilingOf, rivalOf, setbacksOf } from "../../model/dispatch.ts";
import { asMuError, remoteError } from "../../model/errors.ts";
import { fullName } from "../../model/lookup.ts";
import { countTasks, readyTasks, unlandedTasks } from "../../model/queries.ts";
import { layersUnder } from "../../model/stack.ts";
import { tasksById } from "../../model/state.ts";
import type { Task } from "../../model/task.ts";
import { oneLine, someOf } from "../../model/text.ts";
import type { Version } from "../../store/version.ts";
import type { Context } from "../context.ts";
import { reap } from "../crew/reap.ts";
import { readWorkstream } from "../scope.ts";
import { closeUmbrella, parkFailing, sendBackHeldConflict } from "./chores.ts";
import { execTask } from "./exec.ts";
import { Jobs } from "./jobs.ts";
import { Lander } from "./lander.ts";
import { anew, briefAgent } from "./launch.ts";
import { asideNeeds, claimNeeds, errorNeed, landingNeeds, type Need } from "./needs.ts";
import { type Hiring, hire, poolAgents } from "./pool.ts";
import { recoverSeats } from "./recover.ts";
import { isAbandoned, isOutOfSight, listSeats, type Seat } from "./seats.ts";
import { type Claim, surveyClaims, WindingDown } from "./survey.ts";
import { isSpent } from "./tries.ts";

export interface Orders extends Hiring {
  /** The size of this clone's pool. */
  workers?: number | undefined;
  attempts: number;
  stuckAfterMs: number;
  execTimeoutMs: number;
}

/** The other jobs are keyed by their task's id. */
const [LAND, REAP, RECOVER] = ["land", "reap", "recover"];
/** With this many tasks failing to start, the fault is not theirs, and no more are tried. */
const FAILING_STARTS = 3;

/** Decides, from the plan and the process table alone, what a run does next. */
export class Foreman {
  readonly jobs: Jobs;
  readonly lander: Lander;
  /** The whole run in one line, as of the last look. */
  progress = "";
  private readonly windingDown = new WindingDown();
  private readonly announced = new Set<string>();

  constructor(
    private readonly context: Context,
    private readonly workstream: string,
    private readonly orders: Orders,
    wake: () => void,
  ) {
    this.jobs = new Jobs(wake);
    this.lander = new Lander(context, workstream);
  }

  /** Starts all that can start. Once nothing can happen without a person, it gives what is needed. */
  async look(): Promise<Need[] | undefined> {
    const { context, workstream, jobs, lander } = this;
    // A seat outlasts its claim, and a job its writes. Read in this order, neither is missed.
    const wasBusy = jobs.size > 0;
    const visibleSeats = () =>
      listSeats(context.repo, workstream).filter((each) => !isOutOfSight(each));
    const early = visibleSeats();
    const version = await readWorkstream(context, workstream);
    const seats = [...early, ...visibleSeats()];
    const claims = surveyClaims(context, version, seats, this.orders.stuckAfterMs);
    const standing = (kind: Claim["standing"]) => claims.filter((each) => each.standing === kind);

    this.reviewFailures(version);
    if (seats.some(isAbandoned)) this.start(RECOVER, (own) => this.recover(own));
    if (standing("dead").length > 0) this.start(REAP, (own) => reap(own));
    const { room, windingDown } = this.room(version, seats, claims);
    this.fill(version, seats, claims, room, { patient: true });
    const tended = seats.some((seat) => !isAbandoned(seat)) || claims.some(isAgentAtWork);
    const isIdle = () => jobs.size === 0 && !tended;
    if (!jobs.has(LAND) && lander.isDue(version.state, isIdle()))
      this.start(LAND, () => this.land(version));

    const isQuiet = () => isIdle() && !wasBusy && !jobs.isPausing && !lander.isPausing;
    const awaited = standing("elsewhere");
    if (isQuiet() && awaited.length === 0)
      this.fill(version, seats, claims, room, { patient: false });
    this.show(version, claims);
    if (!isQuiet()) return undefined;
    if (windingDown > 0 && readyTasks(version.state, 0).total > 0) return undefined;
    if (awaited.length > 0) return this.announce(version, awaited);
    // An agent may have closed its task, and come to rest, since the plan was read.
    if ((await context.store.read(workstream)).tip !== version.tip) return undefined;
    return this.needs(version, claims);
  }

  private start(key: string, job: (context: Context) => Promise<unknown>): void {
    if (this.jobs.mayStart(key)) this.jobs.start(key, () => job(anew(this.context)));
  }

  /** Says at once what has been given up, and forgets what no longer stands in the way. */
  private reviewFailures({ state }: Version): void {
    const { context, workstream, jobs, orders } = this;
    const isAnswered = () =>
      poolAgents(context, workstream, orders).every(
        ({ state }) => state === "needs_input" || state === "busy",
      );
    jobs.forgive(({ code }, key) => {
      if (key === REAP || key === RECOVER) return false;
      const substate = state.task(key)?.progress.substate;
      const isMoot = !jobs.has(key) && substate !== "todo";
      return isMoot || (code === "agent_dialog" && isAnswered());
    });
    for (const { key, error } of jobs.failing.filter(isSpent)) {
      const { message } = errorNeed(state.task(key)?.name ?? null, error);
      if (error.code !== "base_conflict") this.warnOnce(error.code, oneLine(message, 200));
    }
  }

  private async recover(context: Context): Promise<void> {
    if (await recoverSeats(context, this.workstream)) return;
    const message = "A stopped run left claims, and the remote must be asked about them.";
    throw remoteError("remote_unreachable", message, step("see why it cannot be", "sync"));
  }

  private async land({ state }: Version): Promise<void> {
    await this.lander.land(state);
    const { last, failure } = this.lander;
    const error = failure?.error;
    const trouble = error?.message ?? last?.stopped?.message.split("\n")[0];
    if (trouble) this.warnOnce(trouble, `Nothing lands for now. ${trouble}`);
    if (!error && last && last.landed.length + last.ejected.length > 0)
      this.jobs.forgive(({ code }) => code !== "agent_dialog");
  }

  /** How many more tasks may start, by this clone's pool and by the workstream's ceiling. */
  private room({ state }: Version, seats: Seat[], claims: Claim[]) {
    const { context, workstream, orders } = this;
    const ceiling = ceilingOf(state);
    const starting = tasksById(state, this.jobs.keys).map(({ id }) => id);
    const byAgents = claims.filter(({ status }) => status);
    const seated = [...starting, ...seats.map(({ task }) => task)];
    const here = new Set([...seated, ...byAgents.map(({ task }) => task.id)]);
    const everywhere = new Set([...seated, ...claims.map(({ task }) => task.id)]);
    const engaged = [...seats, ...byAgents.flatMap(({ status }) => status?.agent ?? [])];
    const agents = poolAgents(context, workstream, orders);
    const windingDown = this.windingDown.among(agents, new Set(engaged.map(({ name }) => name)));
    const pool = orders.workers ?? ceiling ?? availableParallelism();
    const room = Math.min(pool - here.size - windingDown, (ceiling ?? Infinity) - everywhere.size);
    return { room, windingDown };
  }

  /**
   * While `patient`, work that has yet to land keeps its ground and its umbrella waiting, since it
   * could still conflict or come back.
   */
  private fill(version: Version, seats: Seat[], claims: Claim[], room: number, { patient = true }) {
    const { state } = version;
    const { workstream, jobs, orders } = this;
    const begun = [...jobs.keys, ...seats.map(({ task }) => task)];
    const occupied = [...claims.map(({ task }) => task), ...tasksById(state, begun)];
    const unlanded = patient ? unlandedTasks(state).tasks : [];
    const failing = jobs.failing
      .filter(({ key, error }) => state.task(key) && error.code !== "base_conflict")
      .map(({ key }) => key);
    const isHalted = failing.length >= FAILING_STARTS || jobs.failing.some(isAtDialog);
    let left = room;
    for (const task of bestFirst(state)) {
      if (left <= 0) break;
      if (begun.includes(task.id) || !jobs.mayStart(task.id)) continue;
      const under = new Set(layersUnder(state, task).map((layer) => layer.task.id));
      if (task.umbrella) {
        if (!patient || under.size === 0)
          this.start(task.id, (own) => closeUmbrella(own, workstream, task));
      } else if (setbacksOf(state, task).length >= orders.attempts) {
        this.start(task.id, (own) => parkFailing(own, workstream, task, orders.attempts));
      } else if (
        (!isHalted || failing.includes(task.id)) &&
        !rivalOf(task, [...occupied, ...unlanded.filter(({ id }) => !under.has(id))])
      ) {
        occupied.push(task);
        left--;
        this.start(task.id, (own) => this.launch(own, task));
      }
    }
  }

  private async launch(context: Context, task: Task): Promise<void> {
    const { workstream, orders } = this;
    const { exec: command, execTimeoutMs: timeoutMs } = orders;
    const { isTargetFresh } = this.lander;
    const hired = await hire(context, workstream, task, orders);
    try {
      if (command === undefined) await briefAgent(context, hired, task, { isTargetFresh });
      else await execTask(context, hired.seat, task, { command, timeoutMs, isTargetFresh });
    } catch (error) {
      const isConflict = asMuError(error).code === "base_conflict";
      if (!isConflict || !(await sendBackHeldConflict(context, workstream, task))) throw error;
    }
  }

  private show({ state }: Version, claims: Claim[]): void {
    const { total, closed, ready, landable } = countTasks(state);
    const working = claims.map(({ task }) => task.name);
    const parts = [
      `${closed - landable} of ${total} finished`,
      landable > 0 && `${landable} ${this.jobs.has(LAND) ? "landing" : "to land"}`,
      ready > 0 && `${ready} ready`,
      working.length > 0 && `at work: ${someOf(working)}`,
    ];
    this.progress = parts.filter(Boolean).join(", ");
  }

  /** Only another clone can tell whether its worker lives, so the wait has no end but `--timeout`. */
  private announce(version: Version, awaited: Claim[]): undefined {
    for (const { task } of awaited) {
      const { owner, since, stamp } = task.progress;
      if (Date.now() - since < this.orders.stuckAfterMs) continue;
      const { command } = step("", "task release", fullName(version, task), "--force");
      const who = oneLine(owner?.name ?? "", 64);
      this.warnOnce(
        stamp,
        `Waiting for ${task.name}, which ${who} has in another clone. If that is gone: ${command}`,
      );
    }
  }

  private warnOnce(key: string, message: string): void {
    if (!this.announced.has(key)) this.context.feedback.warn(message);
    this.announced.add(key);
  }

  private needs(version: Version, claims: Claim[]): Need[] {
    const { state } = version;
    const errors = this.jobs.failing.flatMap(({ key, error }) => {
      const task = state.task(key);
      if (!task) return [REAP, RECOVER].includes(key) ? errorNeed(null, error) : [];
      return task.progress.substate === "todo" ? errorNeed(task.name, error) : [];
    });
    return [
      ...errors,
      ...claimNeeds(version, claims),
      ...asideNeeds(version),
      ...landingNeeds(version, this.lander),
    ];
  }
}

const isAgentAtWork = ({ standing, status }: Claim) => standing === "working" && !!status;
const isAtDialog = ({ error }: { error: { code: string } }) => error.code === "agent_dialog";
