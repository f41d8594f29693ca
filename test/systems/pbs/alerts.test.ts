import { expect, it } from "vitest";
import { startAlerting } from "../../support/crab-alerts.ts";
import { pbsnodes } from "../../support/pbs.ts";

it("alerts once each time that a node goes down, and once for many at a time", async () => {
  const service = await startAlerting({ rules: { "node-down": { enabled: true } } });
  try {
    const rack = ["a", "b", "c", "d", "e", "f"].map(() => "down");
    const rounds = [
      ["free", "offline"],
      ["down", "offline"],
      ["down,offline"],
      ["offline"],
      ["down"],
      ["free"],
      ["down"],
      ["down", ...rack],
    ];
    for (const [time, states] of rounds.entries()) {
      const nodes = Object.fromEntries(states.map((state, n) => [`n${n}`, { state, np: 4 }]));
      await service.upload("pbs01", "nodes.json", pbsnodes.json(nodes, time));
      await service.caughtUp();
    }
    const alerts = await service.alerts("kind=node-down");
    expect(alerts.map(({ subject, summary }) => `${subject}: ${summary}`).sort()).toEqual([
      "n0: down, 4 slots",
      "n0: down, 4 slots",
      "pbs01: 6 nodes, 24 slots",
    ]);
  } finally {
    await service.stop();
  }
});
