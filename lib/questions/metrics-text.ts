export const METRICS_CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

export type Labels = Record<string, string>;

export interface Series {
  labels: Labels;
  value: number;
  /** Follows the family's name, as `_bucket` does in a histogram. */
  suffix?: string;
}

export interface Family {
  name: string;
  type: "gauge" | "counter" | "histogram";
  help: string;
  series: Series[];
}

const ESCAPES: Record<string, string> = { "\\": "\\\\", '"': '\\"', "\n": "\\n" };

/** The format has no escape for other control characters, and takes only valid UTF-8. */
function labelValue(text: string): string {
  return text.replace(/["\\\p{Cc}\p{Cs}]/gu, (character) => ESCAPES[character] ?? "\ufffd");
}

function* linesOf({ name, type, help, series }: Family): Generator<string> {
  yield `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n`;
  // Two names may differ only in what `labelValue` replaces, and Prometheus refuses a series that comes twice.
  const values = new Map<string, number>();
  for (const { labels, value, suffix = "" } of series) {
    const pairs = Object.entries(labels).map(([label, text]) => `${label}="${labelValue(text)}"`);
    const identity = name + suffix + (pairs.length > 0 ? `{${pairs.join(",")}}` : "");
    values.set(identity, (values.get(identity) ?? 0) + value);
  }
  for (const [identity, value] of values) yield `${identity} ${value}\n`;
}

/** Prometheus's text format. */
export function metricsText(families: readonly Family[]): string {
  return families.flatMap((family) => (family.series.length > 0 ? [...linesOf(family)] : [])).join("");
}
