import { gzipSync } from "node:zlib";
import { AD_FORMS, adsOfLog, adsText } from "../support/condor-ads.ts";
import { eventText, logText, randomPool, T0 } from "../support/condor-log.ts";
import { growing } from "./growing.ts";

function pool(dice, options = {}) {
  return randomPool({ seed: dice.between(1, 1e9), jobs: dice.between(2, 6), sites: ["A", null], ...options }).events;
}

function globalHeader(size, sequence = 1) {
  const lines = [`Global JobLog: ctime=${T0 + sequence} sequence=${sequence} size=${String(size).padStart(8, "0")}`];
  return eventText({ code: 8, id: "-1.-1", at: T0, lines, attributes: {} });
}

export const CONDOR_STORIES = {
  "own logs beside a global log": (dice) => {
    const events = pool(dice);
    const own = events.filter(({ id }) => id.endsWith(".0") || id.endsWith(".1"));
    const withoutAds = events.filter(({ code }) => code !== 28 && code !== 6);
    return [
      growing(dice, "EventLog", logText(events)),
      growing(dice, "job.log", logText(own, { encoding: dice.pick(["text", "xml", "json"]) })),
      growing(dice, "nodes.log", logText(withoutAds)),
    ];
  },
  "a gzip copy": (dice) => {
    const text = logText(pool(dice));
    return [growing(dice, "a.log", text), growing(dice, "a.log.gz", gzipSync(text))];
  },
  rotation: (dice) => {
    const events = pool(dice);
    const cut = dice.between(1, events.length - 1);
    const [older, newer] = [logText(events.slice(0, cut)), logText(events.slice(cut))];
    const closed = Buffer.from(globalHeader(older.length) + older);
    const first = [...growing(dice, "EventLog", globalHeader(0) + older), { path: "EventLog", bytes: closed }];
    const after = [
      { path: "EventLog.old", bytes: closed },
      ...growing(dice, "EventLog", globalHeader(0, dice.between(2, 3)) + newer),
    ];
    return [[...first, ...(dice.chance(0.5) ? after : [...after.slice(1), after[0]])]];
  },
  "rotations that sync sees": (dice) => {
    const events = pool(dice);
    const [ads, third] = [adsOfLog(events), Math.ceil(events.length / 3)];
    const global = [0, 1, 2].flatMap((at) => {
      const part = events.slice(at * third, (at + 1) * third);
      const [start, whole] = [logText(part.slice(0, dice.between(1, part.length))), logText(part)];
      if (part.length === 0) return [];
      return [
        { path: "EventLog", bytes: Buffer.from(globalHeader(0, at + 1) + start) },
        ...["old", "2"].map((end) => ({
          path: `EventLog.${end}`,
          bytes: Buffer.from(globalHeader(whole.length, at + 1) + whole),
        })),
      ];
    });
    const history = [ads.slice(0, 1), ads.slice(1)].flatMap((part, at) =>
      part.length === 0
        ? []
        : [
            { path: "history", bytes: Buffer.from(adsText(part.slice(0, 1))) },
            { path: `history.2025030${at + 1}T120000`, bytes: Buffer.from(adsText(part)) },
          ],
    );
    return [global, history];
  },
  "a log for each job": (dice) => {
    const events = pool(dice);
    return [...new Set(events.map(({ id }) => id))].map((id) => {
      const own = events.filter((event) => event.id === id);
      const lengths = [dice.between(1, own.length), dice.between(1, own.length), own.length].sort((a, b) => a - b);
      return lengths.map((length) => ({ path: `job.${id}.log`, bytes: Buffer.from(logText(own.slice(0, length))) }));
    });
  },
  "history that rotates, beside the queue and a log": (dice) => {
    const events = pool(dice);
    const ads = adsOfLog(events);
    const cut = dice.between(1, ads.length);
    const [older, newer] = [adsText(ads.slice(0, cut)), adsText(ads.slice(cut))];
    const rotated = { path: "history.20250303T120000", bytes: Buffer.from(older) };
    const form = dice.pick(AD_FORMS.slice(1));
    const isDated = dice.chance(0.5);
    const listing = (share) => {
      const known = events.slice(0, Math.ceil(events.length * share));
      const listed = adsOfLog(known).map((ad) => ({ ...ad, ServerTime: isDated ? known.at(-1).at : undefined }));
      return growing(dice, "queue", adsText(listed, form));
    };
    return [
      [...growing(dice, "history", older), rotated, ...growing(dice, "history", newer)],
      [0.3, 0.5, 0.6].flatMap(listing),
      growing(dice, "job.log", logText(events.slice(0, dice.between(1, events.length)))),
    ];
  },
  "a clock far ahead": (dice) => {
    const events = pool(dice);
    const from = dice.between(0, events.length - 1);
    const to = dice.between(from + 1, events.length);
    const shifted = events.map((each, index) => (index >= from && index < to ? { ...each, at: each.at + 2e9 } : each));
    return [growing(dice, "EventLog", logText(shifted)), growing(dice, "job.log", logText(shifted.slice(from)))];
  },
  "a rewrite that reuses ids": (dice) => [
    [
      ...growing(dice, "job.log", logText(pool(dice))),
      ...growing(dice, "job.log", logText(pool(dice, { start: T0 + 90_000 }))),
    ],
  ],
  "a file that shrinks and grows again": (dice) => {
    const events = pool(dice);
    const later = logText(events.slice(dice.between(1, events.length - 1)));
    return [
      [
        ...growing(dice, "job.log", logText(events)),
        { path: "job.log", bytes: Buffer.alloc(0) },
        ...growing(dice, "job.log", later),
      ],
    ];
  },
  "a file that vanishes": (dice) => {
    const text = logText(pool(dice));
    const back = dice.chance(0.5) ? growing(dice, "job.log", text) : [];
    return [
      [...growing(dice, "job.log", text), { path: "job.log", bytes: null }, ...back],
      growing(dice, "notes.txt", "no log"),
    ];
  },
};
