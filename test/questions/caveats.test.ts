import fc from "fast-check";
import { expect, it } from "vitest";
import { siteReport } from "../../lib/questions/report.ts";
import { eventText, execute, logText, submit, T0, terminate } from "../support/condor-log.ts";
import { record } from "../support/pbs.ts";
import { read } from "../support/read.ts";

const DAY = 86_400;

/** Each series has one file for each day, and each of its jobs is `[start, seconds]` within that day. */
const SERIES = {
  "rotated event logs": (jobs, day, days) => {
    const lines = [`Global JobLog: ctime=${T0 + day * DAY} id=ap.1.${T0} sequence=${day + 1} size=0 creator_name=<ap>`];
    const events = jobs.flatMap(([start, seconds], n) => {
      const [id, at] = [`${10 * day + n + 1}.0`, T0 + day * DAY + start];
      return [submit(id, at), execute(id, at + 5), terminate(id, at + 5 + seconds)];
    });
    const header = eventText({ code: 8, id: "-1.-1", at: T0 + day * DAY, lines, attributes: {} });
    return [
      day === days - 1 ? "EventLog" : `EventLog.${days - 1 - day}`,
      header + logText(events.sort((a, b) => a.at - b.at)),
    ];
  },
  "daily accounting": (jobs, day) => {
    const lines = jobs.flatMap(([offset, wall], n) => {
      const [id, ctime] = [`${10 * day + n + 1}.srv`, day * DAY + offset];
      const [start, end] = [ctime + 5, ctime + 5 + wall];
      return [
        record(ctime, "Q", id, "queue=batch"),
        record(start, "S", id, { ctime, start }),
        record(end, "E", id, { ctime, start, end, exit: 0, wall }),
      ];
    });
    return [`2025030${3 + day}`, lines.sort().join("")];
  },
};

async function reportOf(files) {
  const { counts, total, caveats } = await siteReport((await read(Object.fromEntries(files))).dataset, ["local"]);
  return { answer: { counts, goodSeconds: total.goodSeconds }, caveats };
}

const job = fc.tuple(fc.integer({ min: 1, max: 40_000 }), fc.integer({ min: 1, max: 40_000 }));
const daysOfJobs = fc.array(fc.array(job, { minLength: 1, maxLength: 3 }), { minLength: 3, maxLength: 5 });

it.each(Object.entries(SERIES))("%s with a file deleted or a stamp moved give the truth or a caveat", (_, fileOf) =>
  fc.assert(
    fc.asyncProperty(
      daysOfJobs,
      fc.nat(),
      fc.nat(),
      fc.constantFrom("1995", "2065"),
      async (days, file, stamp, year) => {
        const files = days.map((jobs, day) => fileOf(jobs, day, days.length));
        const whole = await reportOf(files);
        expect(whole.caveats).toEqual([]);
        expect(whole.answer.goodSeconds).toBe(days.flat().reduce((sum, [, seconds]) => sum + seconds, 0));

        const [path, text] = files[file % files.length];
        const stamps = [...text.matchAll(/(?<=\) |^\d\d\/\d\d\/)2025/gm)];
        const { index } = stamps[stamp % stamps.length];
        const moved = files.with(file % files.length, [path, text.slice(0, index) + year + text.slice(index + 4)]);
        for (const damaged of [files.toSpliced(1 + (file % (files.length - 2)), 1), moved]) {
          const { answer, caveats } = await reportOf(damaged);
          if (caveats.length === 0) expect(answer).toEqual(whole.answer);
        }
      },
    ),
    { seed: 11, numRuns: 50, endOnFailure: true },
  ),
);
