import { rangeInWords } from "../../core/finish/range.ts";
import { groupBy } from "../../core/rows.ts";
import { count, duration, figure } from "../../util/wording.ts";
import type { Zone } from "../../util/zone.ts";
import type { Digest } from "./answer.ts";

/** Sentences, and names that are shown as they are. Either may hold a log's text, which each format makes harmless. */
export type Line = (string | { literal: string })[];

export type Block =
  | { kind: "title" | "heading" | "subheading" | "paragraph"; line: Line }
  | { kind: "list"; lines: Line[] }
  | { kind: "commands"; commands: string[] };

const heading = (text: string): Block => ({ kind: "heading", line: [text] });
const paragraph = (...line: Line): Block => ({ kind: "paragraph", line });
const list = (lines: Line[]): Block[] => (lines.length > 0 ? [{ kind: "list", lines }] : []);
const more = (left: number): Line[] => (left > 0 ? [[`and ${figure(left)} more`]] : []);
const hours = (amount: number) => figure(amount.toFixed(amount < 100 ? 1 : 0));

function localTime(time: number, zone: Zone): string {
  return new Date((time + zone.offsetAt(time)) * 1000).toISOString().slice(0, 16).replace("T", " ");
}

const newlyBroken = ({ broken, from }: Digest) => broken.filter(({ at }) => at > from).length;

/** A few words, for a subject line or a list. */
export function headline(digest: Digest): string {
  const { finishedCount, brokenCount, findingCount, usage } = digest;
  const jobs = usage.reduce((sum, { period }) => sum + period.jobs, 0);
  const words = [
    finishedCount > 0 && `${figure(finishedCount)} finished`,
    brokenCount > 0 && `${figure(brokenCount)} to attend to (${figure(newlyBroken(digest))} new)`,
    jobs > 0 && `${count(jobs, "job")} ended`,
    findingCount > 0 && count(findingCount, "finding"),
    digest.caveats.length > 0 && count(digest.caveats.length, "caveat"),
  ];
  return words.filter(Boolean).join(", ") || "nothing finished or broke";
}

function progressLines({ progress, forecast: { finish, half, nouns, dated, blocked, unknown } }: Digest): Line[] {
  const lines = progress.map(({ noun, total, finished, jobsTotal, jobsFinished, period, before }) => {
    const share = jobsTotal > 0 ? ` (${Math.floor((100 * jobsFinished) / jobsTotal)}% of jobs)` : "";
    const earlier = before ? `, against ${figure(before.finished)} and ${figure(before.failed)} in the one before` : "";
    const recent =
      period &&
      ` In this period ${count(period.finished, "job")} finished and ${figure(period.failed)} failed${earlier}.`;
    return `${figure(finished)} of ${count(total, noun)} and ${figure(jobsFinished)} of ${count(jobsTotal, "job")} are finished${share}.${recent ?? ""}`;
  });
  const several = dated > 2 && half !== null ? `, half of them in about ${duration(half)}. The last` : "";
  const plurals = nouns.map((noun) => noun + (noun.endsWith("ch") ? "es" : "s")).join(", ");
  const outlook = [
    finish && `${figure(dated)} should finish unaided${several}: ${rangeInWords(finish)}.`,
    blocked > 0 && `${figure(blocked)} will not finish without you.`,
    unknown > 0 && `For ${figure(unknown)} the logs tell no date.`,
  ].filter(Boolean);
  return [...lines, ...(outlook.length > 0 ? [`Unfinished ${plurals}: ${outlook.join(" ")}`] : [])].map((text) => [
    text,
  ]);
}

/** What one command mends comes first. Those with the same advice share it, and their commands can be pasted together. */
function troubleBlocks({ broken, brokenCount, from }: Digest, most: number): Block[] {
  const groups = groupBy(broken, ({ cause, advice, needsPerson }) => [cause, advice, String(needsPerson)]);
  groups.sort((a, b) => Number(a[0].needsPerson) - Number(b[0].needsPerson) || b.length - a.length);
  const shownGroups = groups.slice(0, Math.max(1, 10 * most));
  const blocks = shownGroups.flatMap((group): Block[] => {
    const [{ cause, advice }, shown] = [group[0], group.slice(0, most)];
    const lines = shown.map(
      ({ name, summary, at }): Line => [{ literal: name }, `${at > from ? "(new) " : ""}${summary}`],
    );
    const commands = [...new Set(shown.flatMap(({ command }) => command ?? []))];
    return [
      { kind: "subheading", line: [`${cause} (${figure(group.length)})`] },
      paragraph(advice),
      ...list([...lines, ...more(group.length - shown.length)]),
      ...(commands.length > 0 ? [{ kind: "commands" as const, commands }] : []),
    ];
  });
  return [...blocks, ...list(more(brokenCount - shownGroups.flat().length))];
}

function usageBlocks({ usage, waste }: Digest, most: number): Block[] {
  const lines = usage.map(({ system, period, before }): Line => {
    const both = (field: keyof typeof period, words: string, show: (amount: number) => string = hours) =>
      `${show(period[field])} ${words} (${show(before[field])})`;
    const amounts = [
      both("jobs", "jobs ended", figure),
      both("failedJobs", "failed", figure),
      both("coreHours", "core-hours", hours),
      both("wastedCoreHours", "of them wasted"),
      ...(period.gpuHours + before.gpuHours > 0 ? [both("gpuHours", "GPU-hours")] : []),
    ];
    return [`${system}: ${amounts.join(", ")}`];
  });
  const causes = waste
    .slice(0, most)
    .map(
      ({ outcome, cause, runs, coreHours }): Line => [
        `${hours(coreHours)} core-hours wasted by ${count(runs, `${outcome} run`)}${cause ? ":" : ""}`,
        ...(cause ? [{ literal: cause }] : []),
      ],
    );
  return list([...lines, ...causes]);
}

/** The digest as a reader meets it, with at most `most` entries in each list. */
export function outlineOf(digest: Digest, zone: Zone, most = Number.POSITIVE_INFINITY): Block[] {
  const { from, to, owner, finished, finishedCount, findings, findingCount, caveats } = digest;
  const section = (title: string, blocks: Block[]) => (blocks.length > 0 ? [heading(title), ...blocks] : []);
  const some = <T>(all: readonly T[], total: number, line: (entry: T) => Line, limit = most) =>
    list([...all.slice(0, limit).map(line), ...more(total - Math.min(all.length, limit))]);
  return [
    { kind: "title", line: owner === null ? ["jobtrail digest"] : ["jobtrail digest for", { literal: owner }] },
    paragraph(`${localTime(from, zone)} to ${localTime(to, zone)} (${zone.name}): ${headline(digest)}.`),
    ...list(progressLines(digest)),
    ...section(
      "Caveats",
      some(caveats, caveats.length, ({ message }) => [message], most + 1),
    ),
    ...section("What broke, and what to run", troubleBlocks(digest, most)),
    ...section(
      "Findings",
      some(findings, findingCount, ({ kind, subject, summary, advice }) => [
        kind,
        { literal: subject },
        `${summary} ${advice}`,
      ]),
    ),
    ...section("Usage, with the period before in brackets", usageBlocks(digest, most)),
    ...section(
      "Finished",
      some(finished, finishedCount, ({ name, summary }) => [{ literal: name }, summary]),
    ),
  ];
}
