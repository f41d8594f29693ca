import { expect, it } from "vitest";
import { sweep } from "../../lib/service/aggregate/sweep.ts";
import { updateHostSettings } from "../../lib/service/store/host-settings.ts";
import { logText, submit, T0 } from "../support/condor-log.ts";
import { pausedService } from "../sync/in-process.ts";

it("queues what lost its event and not what is queued, and reads no cursor of what it has seen read", async () => {
  const { services, queue, host, catchUp } = await pausedService();
  const ap = host("ap");
  let cursorsRead = 0;
  services.dynamo.middlewareStack.add((next) => (args) => {
    for (const { Keys } of Object.values(args.input.RequestItems ?? {})) cursorsRead += Keys.length;
    return next(args);
  });
  const sweepAfter = async (hours: number) => {
    cursorsRead = 0;
    await sweep({ ...services, now: () => services.now() + hours * 3601 }, () => true);
    return { queued: queue.messages.size, cursorsRead };
  };
  const loseEvents = () => Promise.all([...queue.messages.keys()].map((id) => queue.remove(id)));
  for (const job of [1, 2, 3]) ap.append(`${job}.log`, logText([submit(`${job}.0`, T0)]));
  await ap.sync();
  expect(await sweepAfter(1)).toEqual({ queued: 3, cursorsRead: 0 });
  for (const hours of [1, 2]) {
    await loseEvents();
    expect(await sweepAfter(hours)).toEqual({ queued: 3, cursorsRead: 3 });
  }
  await catchUp();
  await sweepAfter(4);
  expect(await sweepAfter(5)).toEqual({ queued: 0, cursorsRead: 0 });
  expect(await sweepAfter(31 * 24)).toEqual({ queued: 0, cursorsRead: 3 });
  await updateHostSettings(services, "ap", (settings) => ({ ...settings, rereads: 1 }));
  expect(await sweepAfter(32 * 24)).toEqual({ queued: 3, cursorsRead: 3 });
});
