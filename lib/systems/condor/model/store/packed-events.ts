import type { FactStore } from "../../../../core/entity.ts";
import { type CondorEvent, hasLabels, hasRequests, newBriefEvent, newEvent } from "../events.ts";
import { type CondorFact, isJobAd, type JobAd } from "../job-ad.ts";
import { JobTable } from "./job-table.ts";
import { Words } from "./words.ts";

/** Times are packed as their distance from here, which fits a word for 34 years either way. */
const TIME_ORIGIN = 1_750_000_000;

// An event is packed as: where its job's event before is, its source, its code and groups, its time, then each group.
const CODE_MASK = 0x3ff;
const CLOCK = 1 << 10;
const PLACE = 1 << 11;
const SIZE = 1 << 12;
const REQUESTS = 1 << 13;
const RUN_END = 1 << 14;
const REASON = 1 << 15;
const LABELS = 1 << 16;
const SLOT = 1 << 17;
const SCHEDD = 1 << 18;
const FALLBACK = 1 << 19;
/** Ads are few, so they stay objects. The record holds the number of one in the place of a time. */
const AD = 1 << 20;

const BEYOND_BRIEF = REQUESTS | RUN_END | REASON | LABELS | FALLBACK;

function groupsOf(event: CondorEvent): number {
  const { requeued, exitCode, exitSignal, cpusUsed, cpuSeconds } = event;
  return (
    ((event.utcOffset ?? event.yearGuessed) === undefined ? 0 : CLOCK) |
    ((event.site ?? event.machine ?? event.trigger) === undefined ? 0 : PLACE) |
    ((event.imageSizeKb ?? event.memoryUsedMb) === undefined ? 0 : SIZE) |
    (hasRequests(event) ? REQUESTS : 0) |
    ((requeued ?? exitCode ?? exitSignal ?? cpusUsed ?? cpuSeconds) === undefined ? 0 : RUN_END) |
    ((event.reason ?? event.holdReason ?? event.holdCode ?? event.holdSubcode) === undefined ? 0 : REASON) |
    ((event.cores ?? event.gpus) === undefined ? 0 : SLOT) |
    (event.schedd === undefined ? 0 : SCHEDD) |
    (event.fallbackAt === undefined ? 0 : FALLBACK) |
    (hasLabels(event) ? LABELS : 0)
  );
}

function pack(words: Words, event: CondorEvent, groups: number): void {
  if (groups & CLOCK) {
    words.put(event.utcOffset);
    words.put(event.yearGuessed);
  }
  if (groups & PLACE) {
    words.put(event.site);
    words.put(event.machine);
    words.put(event.trigger);
  }
  if (groups & SIZE) {
    words.put(event.imageSizeKb);
    words.put(event.memoryUsedMb);
  }
  if (groups & REQUESTS) {
    words.put(event.memoryRequestedMb);
    words.put(event.cpusRequested);
    words.put(event.gpusRequested);
  }
  if (groups & SLOT) {
    words.put(event.cores);
    words.put(event.gpus);
  }
  if (groups & SCHEDD) words.put(event.schedd);
  if (groups & FALLBACK) words.put(event.fallbackAt);
  if (groups & RUN_END) {
    words.put(event.requeued);
    words.put(event.exitCode);
    words.put(event.exitSignal);
    words.put(event.cpusUsed);
    words.put(event.cpuSeconds);
  }
  if (groups & REASON) {
    words.put(event.reason);
    words.put(event.holdReason);
    words.put(event.holdCode);
    words.put(event.holdSubcode);
  }
  if (groups & LABELS) {
    words.put(event.user);
    words.put(event.group);
    words.put(event.account);
    words.put(event.name);
    words.put(event.dagNode);
  }
}

function unpack(words: Words, groups: number): CondorEvent {
  const at = words.take<number>() + TIME_ORIGIN;
  const event = groups & BEYOND_BRIEF ? newEvent(groups & CODE_MASK, at) : newBriefEvent(groups & CODE_MASK, at);
  if (groups & CLOCK) {
    event.utcOffset = words.take();
    event.yearGuessed = words.take();
  }
  if (groups & PLACE) {
    event.site = words.take();
    event.machine = words.take();
    event.trigger = words.take();
  }
  if (groups & SIZE) {
    event.imageSizeKb = words.take();
    event.memoryUsedMb = words.take();
  }
  if (groups & REQUESTS) {
    event.memoryRequestedMb = words.take();
    event.cpusRequested = words.take();
    event.gpusRequested = words.take();
  }
  if (groups & SLOT) {
    event.cores = words.take();
    event.gpus = words.take();
  }
  if (groups & SCHEDD) event.schedd = words.take();
  if (groups & FALLBACK) event.fallbackAt = words.take();
  if (groups & RUN_END) {
    event.requeued = words.take();
    event.exitCode = words.take();
    event.exitSignal = words.take();
    event.cpusUsed = words.take();
    event.cpuSeconds = words.take();
  }
  if (groups & REASON) {
    event.reason = words.take();
    event.holdReason = words.take();
    event.holdCode = words.take();
    event.holdSubcode = words.take();
  }
  if (groups & LABELS) {
    event.user = words.take();
    event.group = words.take();
    event.account = words.take();
    event.name = words.take();
    event.dagNode = words.take();
  }
  return event;
}

/** Holds events in a few words each, where their objects would take kilobytes a job. */
export class PackedEvents implements FactStore<CondorFact> {
  private readonly words = new Words();
  private readonly lastEvents = new JobTable();
  private readonly ads: JobAd[] = [];

  add(id: string, source: number, fact: CondorFact): void {
    const { words } = this;
    words.putInteger(this.lastEvents.replace(id, words.open()));
    words.putInteger(source);
    if (isJobAd(fact)) {
      words.putInteger(AD);
      words.putInteger(this.ads.push(fact) - 1);
    } else {
      const groups = groupsOf(fact);
      words.putInteger(fact.code | groups);
      words.put(fact.at - TIME_ORIGIN);
      pack(words, fact, groups);
    }
    words.close();
  }

  ids(): Iterable<string> {
    return this.lastEvents.ids();
  }

  get(id: string): [source: number, facts: CondorFact[]][] {
    const { words } = this;
    const sources: [number, CondorFact[]][] = [];
    let events: CondorFact[] = [];
    let lastSource = -1;
    for (let address = this.lastEvents.get(id); address !== 0; ) {
      words.seek(address);
      address = words.takeInteger();
      const source = words.takeInteger();
      const groups = words.takeInteger();
      if (source !== lastSource) {
        lastSource = source;
        events = [];
        sources.push([source, events]);
      }
      events.push(groups === AD ? (this.ads[words.takeInteger()] as JobAd) : unpack(words, groups));
    }
    for (const source of sources) source[1].reverse();
    return sources.reverse();
  }
}
