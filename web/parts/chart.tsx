import { useEffect, useRef, useState } from "preact/hooks";
import uPlot from "uplot";
import { zone } from "../data/zone.ts";
import { dateTime, figure, utcDate } from "../format.ts";
import type { Tone } from "./blocks.tsx";

interface Series {
  label: string;
  tone: Tone;
  values: number[];
}

interface Props {
  /** Says what it shows, for those who cannot see it. */
  label: string;
  /** Ascending. */
  times: number[];
  series: Series[];
  /** Draws stacked bars, negative ones downwards, that each cover this long. The times must be that far apart; days are given as UTC dates. */
  barSeconds?: number;
  format?(value: number): string;
}

const HEIGHT = 220;
const DAY = 86_400;
const DARK = matchMedia("(prefers-color-scheme: dark)");
const TIME_AXIS = [
  [365 * DAY, "{YYYY}", null, null, null, null, null, null, 1],
  [28 * DAY, "{MMM}", "\n{YYYY}", null, null, null, null, null, 1],
  [DAY, "{MMM} {D}", "\n{YYYY}", null, null, null, null, null, 1],
  [60, "{HH}:{mm}", "\n{MMM} {D}, {YYYY}", null, "\n{MMM} {D}", null, null, null, 1],
  [0.001, "{HH}:{mm}:{ss}", "\n{MMM} {D}, {YYYY}", null, "\n{MMM} {D}", null, null, null, 1],
];
/** With fewer, a bar would be too wide to read as one, and days would be marked in hours. */
const FEWEST_BARS = 10;

/** The starts of even steps that cover `first` to `last`, with empty ones before them if they are few. */
export function evenSteps(first: number, last: number, seconds: number): number[] {
  const end = Math.floor(last / seconds);
  const length = Math.max(FEWEST_BARS, end - Math.floor(first / seconds) + 1);
  return Array.from({ length }, (_, index) => (end - length + 1 + index) * seconds);
}

/** Each series reaches from the axis to the end of its part, so the outermost must be drawn first. */
function stacked(series: readonly Series[]): (number | null)[][] {
  return series.map(({ values }, index) =>
    values.map(
      (value, at) =>
        series.slice(index).reduce((sum, other) => {
          const amount = other.values[at] ?? 0;
          return amount * value > 0 ? sum + amount : sum;
        }, 0) || null,
    ),
  );
}

function draw(element: HTMLElement, { times, series, barSeconds: bar = 0, format = figure }: Props): uPlot {
  const colour = (name: string) => getComputedStyle(element).getPropertyValue(`--${name}`);
  const axis = { stroke: colour("faint"), grid: { stroke: colour("line"), width: 1 }, ticks: { show: false } };
  const [first = 0, last = 0] = [times[0], times.at(-1)];
  const margin = bar ? 0 : Math.max((last - first) / 100, 1);
  const paths = bar ? uPlot.paths.bars?.({ size: [0.85] }) : uPlot.paths.stepped?.({ align: 1 });
  const pointedAt = (text: (at: number) => string) => (_: uPlot, __: number, ___: number, at: number | null) =>
    at === null ? "" : text(at);
  const options: uPlot.Options = {
    width: element.clientWidth,
    height: HEIGHT,
    padding: [12, 36, 0, 0],
    cursor: { drag: { x: false, y: false }, y: false, points: { show: !bar } },
    tzDate: (time) => uPlot.tzDate(new Date((time + (bar >= DAY ? 0 : zone.offsetAt(time))) * 1000), "Etc/UTC"),
    scales: {
      x: { range: [first - margin, last + bar + margin] },
      y: { range: (_, low, high) => [Math.min(0, low * 1.05), Math.max(high * 1.05, low < 0 || high > 0 ? 0 : 1)] },
    },
    axes: [
      {
        ...axis,
        values: TIME_AXIS as uPlot.Axis.Values,
        // No closer than a second, which is the finest that a label tells apart.
        space: (_, __, from, to, width) => Math.max(80, width / (to - from)),
      },
      {
        ...axis,
        size: 70,
        values: (_, splits) => splits.map((split) => (format === figure && split % 1 ? "" : format(Math.abs(split)))),
      },
    ],
    series: [
      { label: " ", value: pointedAt((at) => (bar >= DAY ? utcDate : dateTime)(times[at] ?? 0)) },
      ...series.map(
        ({ label, tone, values }): uPlot.Series => ({
          label,
          paths,
          stroke: colour(tone),
          fill: bar ? colour(tone) : undefined,
          width: bar ? 0 : 2,
          points: { show: !bar && times.length < 40, size: 5, fill: colour(tone) },
          value: pointedAt((at) => format(Math.abs(values[at] ?? 0))),
        }),
      ),
    ],
  };
  const values = bar ? stacked(series) : series.map((each) => each.values);
  return new uPlot(options, [times.map((time) => time + bar / 2), ...values], element);
}

export function Chart(props: Props) {
  const element = useRef<HTMLDivElement>(null);
  const [dark, setDark] = useState(DARK.matches);
  useEffect(() => {
    const box = element.current;
    if (!box) return;
    const plot = draw(box, props);
    const sizes = new ResizeObserver(() => plot.setSize({ width: box.clientWidth, height: HEIGHT }));
    const onScheme = () => setDark(DARK.matches);
    sizes.observe(box);
    DARK.addEventListener("change", onScheme);
    return () => {
      DARK.removeEventListener("change", onScheme);
      sizes.disconnect();
      plot.destroy();
    };
  }, [JSON.stringify(props), dark, zone]);
  return <div ref={element} class={props.barSeconds ? "chart bars" : "chart"} role="img" aria-label={props.label} />;
}
