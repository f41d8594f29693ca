import assert from "node:assert/strict";
import { constants, gunzipSync } from "node:zlib";
import { allEntries } from "../../lib/core/dataset.ts";
import { FILE_FLAWS } from "../../lib/core/file-flaws.ts";
import { ACTIVE_FILES, STATE_COUNTS } from "../../lib/core/item-aggregates.ts";
import { newestSamples } from "../../lib/core/totals.ts";
import { listChanges, tickDetail } from "../../lib/service/aggregate/changes.ts";
import { storedDataset } from "../../lib/service/store/stored-dataset.ts";
import { ENTITY_TYPES } from "../../lib/systems/index.ts";

/** A file's flaws tell of its last reading, which offline cannot repeat once the file is deleted. */
const FROM_CONTENT = ENTITY_TYPES.filter((kind) => kind !== FILE_FLAWS);
const AGGREGATES = [...new Set([STATE_COUNTS, ACTIVE_FILES, ...FROM_CONTENT.flatMap((kind) => kind.aggregates)])];

/** A file's versions are numbered in order, but the service may have begun one more often than it needed to. */
const isVersion = (name) => name === "version" || name === "dagVersion";
const withoutVersionKey = (each) => (typeof each === "string" ? each.replace(/\n-?\d{9} /, "\n") : each);
const plain = (value) =>
  JSON.parse(JSON.stringify(value, (name, each) => (isVersion(name) ? undefined : withoutVersionKey(each))));
const startsWith = (bytes, start) => bytes.subarray(0, start.length).equals(start);

/**
 * The versions of one file that the offline command must be given: what the bucket holds now, whole, and of each
 * content that was replaced other than by growing, as much as ingest had got to. `readings` are its commits, in order.
 */
export function versionsOf(path, readings, current) {
  const all = [...readings, ...(current ? [{ ...current, readTo: null }] : [])];
  return all
    .filter(({ bytes }, at) => !all[at + 1] || !startsWith(all[at + 1].bytes, bytes))
    .map(({ bytes, readTo, modified }) => {
      const unpacked = readTo !== null && path.endsWith(".gz") && bytes.length > 2;
      const whole = unpacked ? gunzipSync(bytes, { finishFlush: constants.Z_SYNC_FLUSH }) : bytes;
      return { path, modified, content: whole.subarray(0, readTo ?? whole.length) };
    });
}

async function collect(page) {
  const entries = [];
  for await (const entry of allEntries(page)) entries.push(entry);
  return plain(entries);
}

const withNewestSamples = (rows) => rows.map((row) => ({ ...row, samples: newestSamples(row.samples) }));

async function everythingIn(dataset, host) {
  const all = {};
  for (const kind of FROM_CONTENT) {
    const rows = await collect((after) => dataset.rows(kind, host, { after, limit: 3 }));
    if (rows.length === 0) continue;
    all[`rows of ${kind.name}`] = rows;
    for (const id of new Set(rows.map((row) => row.id)))
      all[`${kind.name} ${id}`] = plain(await dataset.items(kind, host, id));
    for (const state of kind.listing === "by-state" ? kind.states : []) {
      all[`${state} ${kind.name}`] = await collect((after) => dataset.rows(kind, host, { state, after, limit: 3 }));
    }
  }
  for (const aggregate of AGGREGATES) {
    for (const step of [undefined, ...aggregate.periods.filter((period) => period !== "all")]) {
      const rows = await dataset.totals(aggregate, { hosts: [host], by: aggregate.dimensions, step });
      all[`totals of ${aggregate.name} by ${step ?? "all time"}`] = withNewestSamples(rows);
    }
  }
  return all;
}

/** Replays every tick's lists: nothing may leave a state that it is not in, and what is left must be the counts. */
async function checkChanges(services, host, offline) {
  for (const system of new Set(ENTITY_TYPES.filter((kind) => kind.changeFeed).map((kind) => kind.system))) {
    const filters = { host, system, limit: 1000 };
    const inState = {};
    for (const { tick, states } of (await listChanges(services, filters, () => true)).ticks.reverse()) {
      const detail = await tickDetail(services, tick, filters, () => true);
      for (const [state, { entered, exited }] of Object.entries(detail.states)) {
        assert.deepEqual({ entered: entered.length, exited: exited.length }, states[state], `tick ${tick} ${state}`);
        const kind = ENTITY_TYPES.find((each) => each.system === system && each.changeFeed);
        const entityIdOf = ({ id }) => kind.entityIdOf?.(id) ?? id;
        inState[state] ??= [];
        for (const id of exited.map(entityIdOf)) {
          assert.ok(inState[state].includes(id), `${id} left ${state} in tick ${tick} without having entered it`);
          inState[state].splice(inState[state].indexOf(id), 1);
        }
        inState[state].push(...entered.map(entityIdOf));
      }
    }
    const expected = {};
    for (const kind of ENTITY_TYPES.filter((each) => each.system === system && each.changeFeed)) {
      for (const { state } of Array.from(offline.items(kind), (item) => kind.status(item))) {
        if (state !== null) expected[state] = (expected[state] ?? 0) + 1;
      }
    }
    const counted = Object.entries(inState).flatMap(([state, ids]) => (ids.length > 0 ? [[state, ids.length]] : []));
    assert.deepEqual(Object.fromEntries(counted), expected, `Entered less Exited of ${system}`);
  }
}

/** Throws unless the service holds exactly what the offline reading does. */
export async function checkHost(services, host, offline, presentPaths) {
  const dataset = storedDataset(services);
  const [stored, expected] = [await everythingIn(dataset, host), await everythingIn(offline.dataset, host)];
  for (const name of new Set([...Object.keys(expected), ...Object.keys(stored)])) {
    assert.deepEqual(stored[name], expected[name], `${name} differs on ${host}`);
  }
  const filesIn = async (each) =>
    (await collect((after) => each.files(host, { after, limit: 3 })))
      .filter(({ path }) => presentPaths.includes(path))
      .map(({ timezoneAssumed: _, ...record }) => record);
  assert.deepEqual(await filesIn(dataset), await filesIn(offline.dataset), `files differ on ${host}`);
  await checkChanges(services, host, offline);
}
