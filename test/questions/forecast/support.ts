import { filesClient } from "../../../lib/client/files.ts";
import { forecastQuestion } from "../../../lib/questions/forecast/forecast.ts";
import { read } from "../../support/read.ts";

/** Reads the files, and gives a function that asks for forecasts. */
export async function forecaster(files, now?: number) {
  const client = filesClient(await read(files), { now });
  return (params) => client.whole(forecastQuestion, params);
}

/** The log up to and including the job's Q record: all that a forecast of its wait may know. */
export function untilQueued(lines: string[], id: number) {
  return lines.slice(0, lines.findIndex((line) => line.includes(`;Q;${id}.swf;`)) + 1).join("");
}

export function until(lines: string[], time: number) {
  return lines.filter((line) => Date.parse(`${line.slice(0, 19)} UTC`) / 1000 <= time).join("");
}
