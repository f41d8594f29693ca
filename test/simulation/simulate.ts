import assert from "node:assert/strict";
import { DynamoDBClient } from "@aws-sdk/client-dynamodb";
import { S3Client } from "@aws-sdk/client-s3";
import { SQSClient } from "@aws-sdk/client-sqs";
import { decodePack, isPackPath } from "../../lib/parse/file-pack.ts";
import { createReportHandler } from "../../lib/service/aggregate/handler.ts";
import { hostStatuses } from "../../lib/service/aggregate/host-status.ts";
import { createIngestHandler } from "../../lib/service/ingest/handler.ts";
import { getCursor } from "../../lib/service/store/cursors.ts";
import { updateHostSettings } from "../../lib/service/store/host-settings.ts";
import { outdatedHosts } from "../../lib/service/store/refills.ts";
import { MODIFIED, read } from "../support/read.ts";
import { CRAB_STORIES, checkTasksAcrossHosts } from "./crab-stories.ts";
import { modelBucket } from "./model-bucket.ts";
import { modelTables } from "./model-tables.ts";
import { checkHost, versionsOf } from "./oracle.ts";
import { dice as createDice } from "./random.ts";
import { scenario } from "./scenario.ts";
import { Scheduler } from "./scheduler.ts";
import { asEarlierRelease, performAsEarlierRelease } from "./upgrade.ts";
import { packingUploader, rotatingUploader } from "./uploaders.ts";

const SETTINGS = {
  bucket: "logs",
  queueUrl: "queue",
  jobsTable: "jobs",
  reportsTable: "reports",
  accessTable: "access",
};
const SETTLE_SECONDS = 5;
const SWEEP_SECONDS = 120;
const MAX_STEPS = 200_000;
const CORRECTED = { timezone: "Europe/Zurich", site: "Corrected" };

const idleClients = [];

/** Real SDK clients whose first middleware hands each call to `clients.onCall`. Nothing reaches a socket. */
function takeClients(onCall) {
  if (idleClients.length > 0) return Object.assign(idleClients.pop(), { onCall });
  const credentials = { accessKeyId: "dummy", secretAccessKey: "dummy" };
  const config = { region: "us-east-1", credentials, endpoint: "http://127.0.0.1:1", cacheMiddleware: true };
  const clients = { s3: new S3Client(config), dynamo: new DynamoDBClient(config), sqs: new SQSClient(config), onCall };
  const divert =
    (_next, { commandName }) =>
    async ({ input }) => ({ output: await clients.onCall(commandName.replace(/Command$/, ""), input) });
  for (const name of ["s3", "dynamo", "sqs"])
    clients[name].middlewareStack.add(divert, { step: "initialize", priority: "high" });
  return clients;
}

function faultsOf(dice) {
  const some = (most) => dice.pick([0, most / 4, most]);
  return {
    crash: some(0.05),
    throttle: some(0.01),
    lostAnswer: some(0.1),
    stall: some(0.06),
    unprocessed: some(0.5),
    lag: some(0.8),
  };
}

class Simulation {
  now = MODIFIED + 1000;
  messages = [];
  /** By key, what ingest has committed: the oracle's only view inside. */
  readings = new Map();
  /** The same of the files in packs. They come before those of a file's own object. */
  packedReadings = new Map();
  packsRead = new Set();
  unexpected = [];

  constructor(seed, { tables = modelTables(), settings = SETTINGS }) {
    this.dice = createDice(seed);
    this.scheduler = new Scheduler(this.dice);
    this.bucket = modelBucket(() => this.now);
    this.tables = tables;
    this.settings = { ...settings, settleSeconds: SETTLE_SECONDS, sweepSeconds: SWEEP_SECONDS };
    this.direct = this.servicesWith(takeClients((command, input) => this.perform(command, input)));
    const { dice } = this;
    this.batchLimits = {
      entities: dice.pick([1, 3, 99]),
      factBytes: dice.pick([200, 1200, 1e6]),
      bytes: 1e6,
      sliceBytes: dice.pick([700, 4000]),
    };
    this.tickLimits = {
      rollups: dice.pick([1, 3, 99]),
      entities: 99,
      refilled: 1 + (seed % 7),
      joined: seed % 4 === 0 ? 3 : 99,
    };
    /** One schedule in five begins under an earlier release, some of whose ingest workers outlive the upgrade. */
    this.release = seed % 5 === 0 ? "earlier" : "present";
    this.hosts = scenario(dice, seed % 4 === 2);
  }

  servicesWith(clients) {
    const error = (_message, { error }) => error.injected || this.unexpected.push(error);
    const log = { info() {}, warn() {}, debug() {}, error };
    return { ...clients, clients, settings: this.settings, log, count() {}, now: () => this.now };
  }

  async perform(command, input) {
    if (command.includes("Object")) return this.bucket.answer(command, input);
    if (command === "SendMessageBatch") {
      for (const { MessageBody, DelaySeconds } of input.Entries)
        this.messages.push({ body: MessageBody, due: this.now + DelaySeconds });
      return {};
    }
    if (command === "GetQueueAttributes") {
      const waiting = this.messages.filter(({ due }) => due <= this.now).length;
      return { Attributes: { ApproximateNumberOfMessages: String(waiting) } };
    }
    const output = await this.tables(command, input);
    if (command === "PutItem" && input.Item.pk.S.startsWith("file/")) await this.noteReading(input.Item);
    if (command === "PutItem" && input.Item.sk.S === "packs") await this.notePacked(input.Item);
    if (command === "PutItem" && input.Item.pk.S.startsWith("pack/") && input.Item.stamp)
      this.packsRead.add(`${input.Item.pk.S} ${input.Item.sk.S}`);
    return output;
  }

  async notePacked({ pk, sk }) {
    const { batch } = (await getCursor(this.direct, { pk: pk.S, sk: sk.S })).body;
    for (const { pack, file } of batch?.packed ?? []) {
      const files = await decodePack(pack, [this.bucket.objects.get(`logs/${batch.host}/${pack}`).bytes]);
      const { bytes } = files.find(({ path }) => path === file.record.path);
      const key = `logs/${batch.host}/${file.record.path}`;
      const reading = { bytes, modified: file.record.modified, readTo: null };
      this.packedReadings.set(key, [...(this.packedReadings.get(key) ?? []), reading]);
    }
  }

  uploaderOf({ host, rotates, packs, wholeRecords, rebuilt }) {
    const upload = (step) => this.upload(host, step);
    if (rotates) return rotatingUploader(upload);
    // A half-written record that is read from a pack just as the file's own object is read may leave its facts.
    const allRead = (count) => [...this.packsRead].filter((key) => key.startsWith(`pack/${host} `)).length === count;
    return packs
      ? packingUploader(this.dice, upload, (count) => wholeRecords || (!rebuilt && allRead(count)))
      : { upload };
  }

  async noteReading({ pk, sk }) {
    const { etag, stage, position, record } = (await getCursor(this.direct, { pk: pk.S, sk: sk.S })).body.file;
    const bytes = this.bucket.contents.get(etag);
    const key = `logs/${record.host}/${record.path}`;
    const reading = { bytes, modified: record.modified, readTo: stage === "done" ? null : position.offset };
    if (bytes) this.readings.set(key, [...(this.readings.get(key) ?? []), reading]);
  }

  startWorker(kind, run, onEnd = () => {}) {
    const worker = { kind };
    const isEarlierRelease =
      this.release === "earlier" || (this.release === "both" && kind === "ingest" && this.dice.chance(0.5));
    const perform = (...call) =>
      isEarlierRelease ? performAsEarlierRelease(this.perform.bind(this), ...call) : this.perform(...call);
    const clients = takeClients((command, input) =>
      this.scheduler.intercept(worker, command, input, () => perform(command, input)),
    );
    const work = () => run(this.servicesWith(clients), invocation);
    let left = this.dice.pick([3000, 30_000, 900_000]);
    const invocation = { getRemainingTimeInMillis: () => (left -= 700) };
    this.scheduler.start(worker, isEarlierRelease ? () => asEarlierRelease(work) : work, (result) => {
      idleClients.push(clients);
      onEnd(result);
    });
  }

  /** A message stays on the queue until a worker reports it done, and shows again if that takes too long. */
  startIngest() {
    const taken = this.dice
      .shuffled(this.messages.filter(({ due }) => due <= this.now))
      .slice(0, this.dice.between(1, 3));
    if (taken.length === 0) return;
    for (const message of taken) message.due = this.now + 15;
    const Records = taken.map(({ body }, at) => ({ messageId: String(at), body }));
    const run = (services, invocation) => createIngestHandler(services, this.batchLimits)({ Records }, invocation);
    this.startWorker("ingest", run, (result) => {
      const failed = result?.batchItemFailures.map(({ itemIdentifier }) => taken[itemIdentifier]) ?? taken;
      this.messages = this.messages.filter((message) => !taken.includes(message) || failed.includes(message));
    });
  }

  startReport() {
    this.startWorker("report", (services, invocation) =>
      createReportHandler(services, { limits: this.tickLimits })({}, invocation),
    );
  }

  upload(host, { path, bytes, modified = MODIFIED }) {
    const key = `logs/${host}/${path}`;
    // Some clients' times are those of the upload; with an old one, a last line counts as settled at once.
    if (bytes) this.bucket.put(key, bytes, { mtime: String(modified) });
    else this.bucket.objects.delete(key);
    const body = JSON.stringify({ Records: [{ s3: { object: { key: encodeURIComponent(key) } } }] });
    const events = this.dice.pick([0, 1, 1, 1, 1, 2, 3]);
    for (let copy = 0; copy < events; copy++)
      this.messages.push({ body, due: this.now + this.dice.pick([0, 0, 0, 20]) });
    // A listing shows times to the second, so a sweep cannot tell two uploads of the same bytes within one.
    this.now += 1;
  }

  running(kind) {
    return this.scheduler.workers.filter((worker) => worker.kind === kind && worker.wakesAt <= this.scheduler.step)
      .length;
  }

  async step() {
    assert.ok(this.scheduler.step < MAX_STEPS, "the work does not come to an end");
    this.now += 0.1;
    return this.scheduler.next();
  }

  async storm() {
    const { dice } = this;
    this.scheduler.faults = faultsOf(dice);
    for (const each of this.hosts) each.uploader = this.uploaderOf(each);
    const stories = this.hosts.flatMap(({ host, stories, rebuilt, uploader }) => {
      const uploads = stories.map((steps) => steps.map((step) => () => uploader.upload(step)));
      const rebuild = () => updateHostSettings(this.direct, host, () => ({ ...CORRECTED, rereads: 1 }));
      return rebuilt ? [...uploads, [() => {}, () => {}, rebuild]] : uploads;
    });
    const hasReadEveryHost = () =>
      new Set([...this.readings.keys(), ...this.packedReadings.keys()].map((key) => key.split("/")[1])).size ===
      this.hosts.length;
    const pace = dice.pick([0.02, 0.05, 0.2]);
    for (let afterwards = dice.between(50, 400); afterwards > 0; ) {
      const unfinished = stories.filter((steps) => steps.length > 0);
      if (unfinished.length === 0) afterwards--;
      else if (dice.chance(pace)) await dice.pick(unfinished).shift()();
      if (this.release === "earlier" && hasReadEveryHost() && dice.chance(0.01)) this.release = "both";
      if (this.running("ingest") < 3 && dice.chance(0.3)) this.startIngest();
      if (this.running("report") < 2 && dice.chance(0.04)) this.startReport();
      await this.step();
    }
    for (const { uploader } of this.hosts) uploader.flush?.();
  }

  /** No new faults, but the workers that sleep still wake in the midst of the others. */
  async calm() {
    this.release = "present";
    for (const fault of Object.keys(this.scheduler.faults)) this.scheduler.faults[fault] = 0;
    const drain = async () => {
      this.startReport();
      while (this.scheduler.busy || this.messages.length > 0) {
        if (this.running("ingest") < 2) this.startIngest();
        if (!(await this.step())) [this.now, this.scheduler.step] = [this.now + 2, this.scheduler.step + 20];
      }
    };
    await drain();
    // The sweep in hand may have passed a file before its last upload, so it takes a whole further one.
    for (let sweeps = 0; sweeps < 2; sweeps++) {
      this.now += 3600;
      await createReportHandler(this.direct)();
      await drain();
    }
    while ((await hostStatuses(this.direct)).some(({ pending }) => pending > 0)) await drain();
    while ((await outdatedHosts(this.direct)).length > 0) {
      this.now += 3600;
      await drain();
    }
    while ((await hostStatuses(this.direct)).some(({ pending }) => pending > 0)) await drain();
  }

  async check() {
    assert.deepEqual(this.unexpected, [], "a handler failed for a reason of its own");
    const withTasks = new Map();
    for (const { host, name, rebuilt, uploader } of this.hosts) {
      uploader.check?.();
      const pathsIn = (keys) =>
        [...keys].filter((key) => key.startsWith(`logs/${host}/`)).map((key) => key.split("/").slice(2).join("/"));
      const packed = uploader.newest ?? new Map();
      const present = [...pathsIn(this.bucket.objects.keys()).filter((path) => !isPackPath(path)), ...packed.keys()];
      const files = [...new Set([...pathsIn(this.readings.keys()), ...present])].flatMap((path) => {
        const object = this.bucket.objects.get(`logs/${host}/${path}`);
        const current = object ? { bytes: object.bytes, modified: Number(object.Metadata.mtime) } : packed.get(path);
        const readings = [this.packedReadings, this.readings].flatMap((all) => all.get(`logs/${host}/${path}`) ?? []);
        return versionsOf(path, readings, current);
      });
      await checkHost(this.direct, host, await read(files, { host, ...(rebuilt && CORRECTED) }), present);
      if (name in CRAB_STORIES) withTasks.set(host, files);
    }
    if (withTasks.size > 1) await checkTasksAcrossHosts(this.direct, withTasks);
  }
}

/** Runs one schedule, which its seed decides entirely. Throws unless the service ends with the offline answer. */
export async function simulate(seed, options = {}) {
  const simulation = new Simulation(seed, options);
  try {
    await simulation.storm();
    await simulation.calm();
    await simulation.check();
  } catch (cause) {
    const stories = simulation.hosts.map(({ name, rebuilt }) => name + (rebuilt ? ", rebuilt" : "")).join("; ");
    throw new Error(`Seed ${seed} (${stories}): ${cause.message}`, { cause });
  }
  idleClients.push(simulation.direct.clients);
  return { steps: simulation.scheduler.step, injected: simulation.scheduler.injected };
}
