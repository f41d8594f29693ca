import { describe, expect, it, onTestFinished } from "vitest";
import { execute, hold, release, remove, shadowException, submit, T0, terminate } from "../../support/condor-log.ts";
import { startService } from "../../support/service.ts";
import { accounting, cluster, DAY, diagnosed, findingsIn, HOUR, job, log, pbsJob } from "./support.ts";

describe("shadow exceptions within seconds", () => {
  const ERROR = "Error from slot1@bad: No space left on device";
  const healthy = cluster(1, 60, (proc) => ({ site: "A", machine: `wn${proc % 6}` }));
  const aborted = (after) =>
    Array.from({ length: 30 }, (_, proc) => {
      const [id, at] = [`1.${100 + proc}`, T0 + 2 * HOUR + proc * 20];
      const run = [execute(id, at, { site: "A", machine: "bad" }), shadowException(id, at + 5, ERROR)];
      return [submit(id, T0), ...run, ...after(id, at + 6)];
    }).flat();

  it("make a black hole whose finding quotes the error, and no preemption at its site", async () => {
    const { findings } = await diagnosed(
      log(
        healthy,
        aborted(() => []),
      ),
    );
    expect(findings).toMatchObject([{ kind: "black-hole", subject: "bad", fastFailures: 30, error: ERROR }]);
    expect(findings[0].summary).toContain(ERROR);
  });

  it("blame no machine where the job is then held", async () => {
    const { findings } = await diagnosed(
      log(
        healthy,
        aborted((id, at) => [hold(id, at, { code: 13 })]),
      ),
    );
    expect(findings.map(({ kind }) => kind)).toEqual(["held"]);
  });
});

describe("holds that are over", () => {
  const MEMORY = { reason: "Job has gone over memory limit of 2048 megabytes", code: 34 };
  /** Runs for an hour and is held for two. */
  const held = (id, end, cause = MEMORY, at = T0) => [
    submit(id, at),
    execute(id, at),
    hold(id, at + HOUR, cause),
    ...(end ? [end(id, at + 3 * HOUR)] : []),
  ];

  it("count beside those that go on, each under its own cause", async () => {
    const again = [execute("1.0", T0 + 3 * HOUR), hold("1.0", T0 + 4 * HOUR), release("1.0", T0 + 5 * HOUR)];
    const text = log(held("1.0", release), again, held("1.1", release), held("1.2", remove), held("1.3"));
    expect(await findingsIn(text, "held")).toMatchObject([
      { holdCode: 34, holds: 4, released: 2, removed: 1, jobs: 1, hoursLost: 3 * 3 + 12, sampleJobs: ["1.3"] },
      {
        holdCode: 1,
        holds: 1,
        jobs: 0,
        hoursLost: 2,
        summary: "1 hold with code 1: 1 released, 0 removed, none still held.",
      },
    ]);
  });

  it("are left out if they ended before the window, or were a step of submitting", async () => {
    const spooled = [
      submit("2.0", T0),
      hold("2.0", T0, { code: 16 }),
      release("2.0", T0 + 9),
      execute("2.0", T0 + 60),
      terminate("2.0", T0 + HOUR),
    ];
    expect(await findingsIn(log(held("1.0", release, MEMORY, T0 - 20 * DAY), spooled), "held")).toEqual([]);
  });
});

it("ranks findings by core-hours", async () => {
  const jobs = (count, first, options) =>
    Array.from({ length: count }, (_, at) => pbsJob(`${first + at}.pbs`, options));
  const idle = jobs(4, 100, { user: "wide", cores: 16, wall: HOUR, cpu: 4 * HOUR });
  const failing = jobs(20, 200, { user: "narrow", wall: HOUR, exit: 1 });
  expect((await diagnosed({ 20250303: accounting([...idle, ...failing]) })).findings).toMatchObject([
    { kind: "low-cpu-efficiency", hoursLost: 3, coreHoursLost: 48 },
    { kind: "failing-jobs", hoursLost: 20, coreHoursLost: 20 },
  ]);
});

it("dates a host's silence by its own last run, whatever other hosts ran since", async () => {
  const service = await startService({ now: () => T0 + 400 * DAY });
  onTestFinished(() => service.stop());
  const copiedToday = { mtime: T0 + 400 * DAY };
  await service.upload("old", "job.log", log(job("1.0"), submit("2.0", T0), execute("2.0", T0 + 60)), copiedToday);
  await service.upload("newer", "job.log", log(job("7.0", { at: T0 + 100 * DAY })), copiedToday);
  await service.caughtUp();
  const { findings } = await service.get("/v1/diagnosis?kind=silent-log");
  expect(findings).toMatchObject([{ host: "old", silentSince: T0 + HOUR }]);
});
