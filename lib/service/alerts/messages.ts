import type { Alert } from "../../core/alert.ts";
import { compareText } from "../../core/entity.ts";
import type { Markup } from "../../questions/alerts/markup.ts";
import type { Digest } from "../../questions/digest/answer.ts";
import { asHtml, asText } from "../../questions/digest/formats.ts";
import { outlineOf } from "../../questions/digest/outline.ts";
import { utcTime } from "../../util/wording.ts";
import type { Zone } from "../../util/zone.ts";

export interface Message {
  /** One line of plain ASCII, short enough for SNS. */
  subject: string;
  text: string;
  html?: string;
  alerts: Alert[];
}

export interface Layout {
  markup: Markup;
  maxCharacters: number;
  /** Up to this many alerts are shown in full, if they fit in one message. More make a batch. */
  mostInFull: number;
}

/** SNS wants fewer than 100. */
const SUBJECT_CHARACTERS = 99;
/** Room for a batch's first and last lines. */
const FRAME_CHARACTERS = 160;

function cut(text: string, characters: number): string {
  return text.length <= characters ? text : `${text.slice(0, characters - 3)}...`;
}

function subjectLine(text: string): string {
  return cut(`[jobtrail] ${text.replace(/[^ -~]+/g, "?")}`, SUBJECT_CHARACTERS);
}

function titleOf({ title, host }: Alert, { prose, literal }: Markup, subject: string | null): string {
  const where = host === "" || host === subject ? "" : ` on ${literal(cut(host, 100))}`;
  return prose(cut(title, 80)) + where;
}

/** Lines are dropped whole, the least needed first: half a command or link would be worse than none. */
export function inFull(alert: Alert, { markup, maxCharacters }: Omit<Layout, "mostInFull">): string {
  const { prose, literal, link } = markup;
  const lines: [need: number, text: string][] = [
    [0, `${titleOf(alert, markup, alert.subject)}: ${literal(cut(alert.subject, 300))}`],
    [0, prose(cut(alert.summary, 120))],
    ...alert.quotes.map((text): [number, string] => [2, literal(cut(text, 700))]),
    ...alert.details.map((text): [number, string] => [3, prose(text)]),
    [1, literal(alert.command ?? "")],
    ...alert.links.map(({ label, url }): [number, string] => [4, link(label, url)]),
  ];
  let room = maxCharacters;
  const kept = new Set(
    lines
      .toSorted((a, b) => a[0] - b[0])
      .filter(([, text]) => {
        const fits = text !== "" && text.length < room;
        if (fits) room -= text.length + 1;
        return fits;
      }),
  );
  return lines.flatMap((line) => (kept.has(line) ? line[1] : [])).join("\n");
}

function countsOf(alerts: readonly Alert[]): string {
  const counts = new Map<string, number>();
  for (const { kind } of alerts) counts.set(kind, (counts.get(kind) ?? 0) + 1);
  return Array.from(counts, ([kind, count]) => `${count} ${kind}`).join(", ");
}

/** One line for each alert, under a heading for each cause. */
function batch(alerts: readonly Alert[], { markup, maxCharacters }: Layout): Message[] {
  const newsOf = new Map<string, number>();
  for (const { subject } of alerts) newsOf.set(subject, (newsOf.get(subject) ?? 0) + 1);
  // Headings break the order of time, which matters where a task failed and then recovered.
  const when = ({ subject, at }: Alert) => ((newsOf.get(subject) ?? 0) > 1 ? ` (${utcTime(at)})` : "");
  const entries = alerts.map((alert) => ({
    alert,
    heading: titleOf(alert, markup, null) + (alert.cause ? `, ${markup.prose(cut(alert.cause, 120))}:` : ":"),
    line: `• ${markup.literal(cut(alert.subject, 300))} ${markup.prose(cut(alert.summary, 120))}${when(alert)}`,
  }));
  entries.sort((a, b) => compareText(a.heading, b.heading) || compareText(a.alert.subject, b.alert.subject));
  const parts: { body: string; heading: string; alerts: Alert[] }[] = [];
  for (const { alert, heading, line } of entries) {
    const part = parts.at(-1);
    const added = part?.heading === heading ? `\n${line}` : `\n\n${heading}\n${line}`;
    if (part && part.body.length + added.length <= maxCharacters - FRAME_CHARACTERS) {
      Object.assign(part, { body: part.body + added, heading }).alerts.push(alert);
    } else parts.push({ body: `\n\n${heading}\n${line}`, heading, alerts: [alert] });
  }
  return parts.map((part, index) => {
    const count = `${alerts.length} alerts${parts.length > 1 ? `, part ${index + 1} of ${parts.length}` : ""}`;
    const footer = `${markup.literal("jobtrail alerts --details")} says what to do about each.`;
    const text = `jobtrail: ${count}${part.body}\n\n${footer}`;
    return { subject: subjectLine(`${count}: ${countsOf(alerts)}`), text, alerts: part.alerts };
  });
}

/** One message, whose lists are cut until it fits. */
export function digestMessage(alert: Alert, digest: Digest, zone: Zone, { markup, maxCharacters }: Layout): Message {
  const subject = subjectLine(`Digest${alert.owner ? ` for ${alert.owner}` : ""}: ${alert.summary}`);
  const footer = `\n\n${markup.literal("jobtrail digest")} gives it in full.`;
  let text = "";
  for (const most of [Number.POSITIVE_INFINITY, 100, 30, 10, 5, 3, 2, 1, 0]) {
    const blocks = outlineOf(digest, zone, most);
    text = asText(blocks, markup) + (Number.isFinite(most) ? footer : "");
    if (text.length <= maxCharacters) return { subject, text, html: asHtml(blocks), alerts: [alert] };
  }
  // At the end of a line, so that no code span is left open.
  const end = text.lastIndexOf("\n", maxCharacters - footer.length);
  return { subject, text: text.slice(0, Math.max(0, end)) + footer, alerts: [alert] };
}

/** The fewest messages within the channel's limit that name every alert. */
export function messagesOf(alerts: readonly Alert[], layout: Layout): Message[] {
  const [first, second] = alerts;
  if (!first) return [];
  if (alerts.length > layout.mostInFull) return batch(alerts, layout);
  const text = alerts.map((alert) => inFull(alert, layout)).join("\n\n");
  if (text.length > layout.maxCharacters) return batch(alerts, layout);
  const subject = second ? `${alerts.length} alerts: ${countsOf(alerts)}` : `${first.title}: ${first.subject}`;
  return [{ subject: subjectLine(subject), text, alerts: [...alerts] }];
}
