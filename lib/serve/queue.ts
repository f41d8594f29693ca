import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";
import { entryOf } from "../core/rows.ts";
import type { Database } from "./database.ts";
import type { Change } from "./dynalite.ts";
import { subjectOfEvent } from "./s3/event.ts";

const PREFIX = "message/";

export interface Message {
  id: string;
  body: string;
  /** The object that the body is about, if it is an S3 event. */
  key: string | null;
  uploaded: number | null;
  /** Messages that an earlier release stored have none. */
  lane?: string;
  sentAt: number;
  visibleAt: number;
  receives: number;
  inFlight: boolean;
}

export interface QueueOptions {
  /** A message that fails this often becomes a dead letter. */
  maxReceives: number;
  /** The wait after a first failure. It doubles with each further one. */
  retrySeconds: number;
  now(): number;
}

/**
 * The upload queue and its dead letters. Taking a message is not stored: after a crash it is delivered again at once,
 * and the crash does not count against it.
 */
export class Queue extends EventEmitter<{ change: []; dead: [Message] }> {
  readonly #live = new Map<string, Message>();
  readonly #dead = new Map<string, Message>();
  readonly #lanes = new Map<string, Set<Message>>();
  readonly #database: Database;
  readonly options: QueueOptions;

  private constructor(database: Database, options: QueueOptions) {
    super();
    this.#database = database;
    this.options = options;
  }

  static async open(database: Database, options: QueueOptions): Promise<Queue> {
    const queue = new Queue(database, options);
    const stored: (Message & { dead: boolean })[] = [];
    for await (const [, message] of database.entries<Message & { dead: boolean }>(PREFIX)) stored.push(message);
    for (const { dead, ...message } of stored.sort((a, b) => a.sentAt - b.sentAt)) {
      if (dead) queue.#dead.set(message.id, message);
      else queue.#add(message);
    }
    return queue;
  }

  /** Queued, delayed and in flight, oldest first. */
  get messages(): ReadonlyMap<string, Message> {
    return this.#live;
  }

  /** The lanes that hold any of `messages`. */
  get lanes(): string[] {
    return [...this.#lanes.keys()];
  }

  get deadLetters(): ReadonlyMap<string, Message> {
    return this.#dead;
  }

  /** Stores the messages and `alongside` in one write. */
  async send(entries: { body: string; delaySeconds?: number }[], alongside: Change[] = []): Promise<Message[]> {
    const sentAt = this.options.now();
    const messages = entries.map(({ body, delaySeconds = 0 }) => {
      const visibleAt = sentAt + delaySeconds;
      return { id: randomUUID(), body, ...subjectOfEvent(body), sentAt, visibleAt, receives: 0, inFlight: false };
    });
    await this.#database.write([...alongside, ...messages.map((message) => saved(message, false))], { sync: true });
    for (const message of messages) this.#add(message);
    this.emit("change");
    return messages;
  }

  /** Takes visible messages that `wanted` accepts, and hides them until they are removed, failed or time out. */
  receive({
    max = 10,
    visibilitySeconds = Number.POSITIVE_INFINITY,
    wanted = (_message: Message): boolean => true,
    dead = false,
    lane = null as string | null,
  } = {}): Message[] {
    const now = this.options.now();
    const taken: Message[] = [];
    const candidates = lane === null ? (dead ? this.#dead : this.#live).values() : (this.#lanes.get(lane) ?? []);
    for (const message of candidates) {
      if (taken.length >= max) break;
      if (message.visibleAt > now) continue;
      // Its last receiver ran out of time. A write that fails is reported by the database.
      if (!dead && message.receives >= this.options.maxReceives) this.#bury(message).catch(() => {});
      else if (wanted(message)) {
        Object.assign(message, { inFlight: true, visibleAt: now + visibilitySeconds, receives: message.receives + 1 });
        taken.push(message);
      }
    }
    return taken;
  }

  async remove(id: string): Promise<void> {
    await this.#database.write([{ type: "del", key: PREFIX + id }]);
    this.#drop(id);
    this.#dead.delete(id);
    this.emit("change");
  }

  async fail(id: string): Promise<void> {
    const message = this.#live.get(id);
    if (!message) return;
    const { maxReceives, retrySeconds } = this.options;
    if (message.receives >= maxReceives) return this.#bury(message);
    this.hide(id, retrySeconds * 2 ** (message.receives - 1));
    await this.#database.write([saved(message, false)]);
  }

  hide(id: string, seconds: number): void {
    const message = this.#live.get(id) ?? this.#dead.get(id);
    if (message) Object.assign(message, { inFlight: false, visibleAt: this.options.now() + seconds });
    this.emit("change");
  }

  /** Gives every dead letter a new start, and returns their number. */
  async redrive(): Promise<number> {
    const messages = [...this.#dead.values()];
    this.#dead.clear();
    for (const message of messages) {
      this.#add(Object.assign(message, { receives: 0, inFlight: false, visibleAt: 0 }));
    }
    await this.#database.write(messages.map((message) => saved(message, false)));
    this.emit("change");
    return messages.length;
  }

  #add(message: Message): void {
    this.#live.set(message.id, message);
    entryOf(this.#lanes, message.lane ?? "", () => new Set<Message>()).add(message);
  }

  #drop(id: string): void {
    const message = this.#live.get(id);
    if (!message) return;
    this.#live.delete(id);
    const lane = this.#lanes.get(message.lane ?? "");
    if (lane?.delete(message) && lane.size === 0) this.#lanes.delete(message.lane ?? "");
  }

  async #bury(message: Message): Promise<void> {
    this.#drop(message.id);
    this.#dead.set(message.id, Object.assign(message, { inFlight: false, visibleAt: 0 }));
    await this.#database.write([saved(message, true)]);
    this.emit("dead", message);
    this.emit("change");
  }
}

function saved(message: Message, dead: boolean): Change {
  return { type: "put", key: PREFIX + message.id, value: { ...message, dead } };
}
