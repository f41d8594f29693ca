import { afterAll, expect, it, onTestFinished } from "vitest";
import { closeBrowser, openTab } from "../support/browser.ts";
import { execute, hold, logText, submit, terminate } from "../support/condor-log.ts";
import { crabLog, FAILED } from "../support/crab.ts";
import { NOW, serveExamples } from "../support/dashboard-service.ts";
import { startService } from "../support/service.ts";

afterAll(closeBrowser);

const DAY = 86_400;
const TASK = "261222_091204:alice_crab_ttbar";
const BLACK_HOLE = "wn03.lakeside.example.org";

const examples = await serveExamples();
afterAll(examples.stop);

/** Signed in as the link from `npm start` does it. Whatever the test does, the token and the requests must stay put. */
async function signedIn({ connection: { api, token } } = examples, options = {}) {
  const tab = await openTab(`${api}/#token=${token}`, { now: NOW, expectedErrors: /status of 404/, ...options });
  expect(tab.page.url()).toBe(`${api}/#/`);
  onTestFinished(() => {
    expect(tab.requests.length).toBeGreaterThan(1);
    expect(tab.requests.filter((url) => !url.startsWith(`${api}/`) || url.includes(token))).toEqual([]);
  });
  return tab;
}

async function emptyService() {
  const service = await startService({ now: () => NOW });
  onTestFinished(service.stop);
  return service;
}

it("leads from an alert to the failed task and its next command", async () => {
  const tab = await signedIn(examples, { permissions: ["clipboard-read", "clipboard-write"] });
  await tab.follow("Alerts");
  await tab.follow(tab.page.getByRole("row").filter({ hasText: "task failed" }).getByRole("link", { name: TASK }));
  expect(await tab.heading()).toBe(TASK);
  expect(await tab.main.innerText()).toContain("223 of 240");
  expect((await tab.rows("exit-codes"))[0]).toMatchObject({ "Exit code": "50660", Jobs: "14" });
  await tab.page.getByRole("button", { name: "Copy" }).click();
  await tab.page.getByRole("button", { name: "Copied" }).waitFor();
  expect(await tab.page.evaluate(() => navigator.clipboard.readText())).toBe(
    "crab resubmit -d /home/alice/crab_projects/crab_ttbar --maxmemory=3000",
  );
});

it("leads from a bad site to its machine and to a job that failed there", async () => {
  const tab = await signedIn();
  await tab.follow("Sites");
  const { goodJobs, badRuns, badSeconds } = (await examples.get("/v1/report")).sites.Lakeside;
  expect((await tab.rows("sites")).find(({ Site }) => Site === "Lakeside")).toMatchObject({
    "Good jobs": String(goodJobs),
    "Failed runs": String(badRuns),
    "Failed hours": (badSeconds / 3600).toFixed(1),
    "Failure rate": `${Math.round((100 * badRuns) / (badRuns + goodJobs))}%`,
  });
  await tab.follow("Lakeside");
  await tab.follow(tab.tableOf("machines").getByRole("link"));
  expect(await tab.heading()).toBe(BLACK_HOLE);
  expect(await tab.main.innerText()).toContain("16 of 16 runs failed");
  await tab.follow(tab.tableOf("failed-runs").getByRole("link"));
  expect(await tab.heading()).toMatch(/^Job \d+\.\d+$/);
  expect((await tab.rows("runs")).at(-1)).toMatchObject({ Outcome: "failed", Exit: "127", Machine: BLACK_HOLE });
  expect(await tab.page.getByRole("img", { name: /^run failed from/ }).count()).toBe(1);
});

it("leads from a failed workflow to its node's stderr, by the keyboard alone", async () => {
  const { page, ...tab } = await signedIn();
  const enter = async (text: string) => {
    for (let presses = 0; (await page.evaluate(() => document.activeElement.textContent)) !== text; presses++) {
      expect(presses).toBeLessThan(100);
      await page.keyboard.press("Tab");
    }
    await page.keyboard.press("Enter");
    await tab.settled();
  };
  await enter("sweep");
  const stderr = "simulate: the solver diverged at step 25 (residual 4.1e+12)";
  expect(await page.getByLabel("The end of the standard error").innerText()).toContain(stderr);
  await enter(await page.locator(".cards h3").first().innerText());
  expect(await page.getByLabel("Standard error").innerText()).toContain(stderr);
  expect(await page.getByRole("img", { name: /failed from 2026-12-24/ }).count()).toBe(1);
});

it("sorts, exports and filters through the address, and keeps the keyboard's place", async () => {
  const { page, ...tab } = await signedIn();
  await tab.go("/usage?by=user&host=pbs");
  const jobs = async () => (await tab.rows("usage")).map(({ Jobs }) => Number(Jobs));
  const sort = () => tab.follow(tab.tableOf("usage").getByRole("button", { name: /^Jobs/ }));
  await sort();
  expect(await jobs()).toEqual([10, 8, 5, 3]);
  await sort();
  await page.reload();
  await tab.settled();
  expect(await jobs()).toEqual([3, 5, 8, 10]);
  const lines = await tab.exported("usage");
  expect(lines.map((line) => line.split(",")).map(([user, , , jobs]) => `${user} ${jobs}`)).toEqual([
    "User Jobs",
    "chiara 3",
    "dmitri 5",
    "amara 8",
    "bo 10",
    "Total 26",
  ]);

  await tab.go("/jobs");
  const user = page.getByRole("searchbox", { name: "User" });
  await user.fill("carol");
  await user.press("Enter");
  await tab.settled();
  expect(page.url()).toMatch(/#\/jobs\?user=carol$/);
  expect(new Set((await tab.rows("jobs")).map(({ User }) => User))).toEqual(new Set(["carol"]));
  expect(await user.evaluate((input) => input === document.activeElement)).toBe(true);
  await page.goBack();
  await tab.settled();
  expect(await user.inputValue()).toBe("");
});

it("finds a job by its id alone", async () => {
  const tab = await signedIn();
  await tab.go("/jobs?id=5233.pbs01");
  expect(await tab.rows("jobs")).toMatchObject([{ Job: "5233.pbs01", Host: "pbs", State: "Held" }]);
});

it("shows markup from a log as text", async () => {
  const markup = "</script><img/src=x/onerror=alert(1)>?#%";
  const task = `261224_080000:alice_crab_${markup}`;
  const service = await emptyService();
  const start = execute("1.0", NOW - 800, { site: `=${markup}` });
  await service.upload(
    "lx",
    "job.log",
    logText([submit("1.0", NOW - 900), start, hold("1.0", NOW - 60, { reason: markup })]),
  );
  await service.upload("lx", "crab.log", crabLog([{ ...FAILED, task }], NOW - 900));
  await service.caughtUp();
  const tab = await signedIn(service);
  await tab.follow(task);
  expect([await tab.heading(), await tab.page.getByRole("alert").count()]).toEqual([task, 0]);
  for (const view of ["/", "/alerts", "/jobs?state=Held", "/jobs/lx/condor/1.0", "/sites"]) {
    await tab.go(view);
    expect(await tab.main.innerText(), view).toContain(markup);
    expect(await tab.main.locator("img, script").count(), view).toBe(0);
  }
  expect((await tab.exported("sites")).join("\n")).toContain(`\n'=${markup},`);
});

it("charts the latest days, or those that are asked for", async () => {
  const service = await emptyService();
  const events = Array.from({ length: 95 }, (_, day) => {
    const [id, at] = [`${day + 1}.0`, NOW - (95 - day) * DAY];
    return [submit(id, at), execute(id, at), terminate(id, at + 3600)];
  });
  await service.upload("lx", "job.log", logText(events.flat()));
  await service.caughtUp();
  const tab = await signedIn(service);
  await tab.go("/sites");
  expect(await tab.main.innerText()).toMatch(/95\s+good jobs.*Runs from before 2026-09-26 are in the sums/s);
  for (const [window, jobs] of Object.entries({ "7d": 7, "90d": 89, "dates&from=2026-10-01&to=2026-10-31": 31 })) {
    for (const view of ["/sites", "/machines/wn01.example.org"]) {
      await tab.go(`${view}?window=${window}`);
      expect(await tab.main.innerText()).toMatch(new RegExp(`\\n${jobs}\\s+good jobs`));
      expect(await tab.main.locator("canvas").count()).toBe(1);
    }
  }
});

it("says what to do with a wrong token, with no logs, and with a dead service", async () => {
  const service = await startService();
  const { api, token } = service.connection;
  const { page, ...tab } = await openTab(`${api}/#/tasks`, { expectedErrors: /status of 401|ERR_CONNECTION/ });
  const signIn = async (given: string) => {
    await page.getByLabel("Token").fill(given);
    await page.keyboard.press("Enter");
  };
  try {
    await signIn("wrong");
    expect(await page.getByRole("alert").filter({ hasText: "token" }).innerText()).toContain("unknown, expired");
    expect(await tab.violations()).toEqual([]);
    await signIn(token);
    await tab.settled();
    expect(await tab.heading()).toBe("CRAB tasks");
    await tab.follow("Attention");
    expect(await page.locator(".empty code").innerText()).toBe("jobtrail sync FOLDER --host NAME");
  } finally {
    await service.stop();
  }
  await page.getByRole("button", { name: "Refresh" }).click();
  expect(await page.getByRole("alert").first().innerText()).toContain("did not answer. Check that it is running");
  expect(await tab.main.innerText()).toContain("What is shown may be out of date");
  expect(tab.requests.filter((url) => url.includes(token))).toEqual([]);
});

// Last, as it moves the clock.
it("links an alert of each kind to its subject", async () => {
  for (const seconds of [3600, 25 * 3600]) {
    examples.clock.now = NOW + seconds;
    await examples.caughtUp();
  }
  const byKind = new Map((await examples.all("/v1/alerts", "alerts")).map((alert) => [alert.kind, alert]));
  const some = ["task-failed", "task-waste", "workflow-failed", "host-silent", "black-hole", "black-hole-site", "held"];
  expect([...byKind.keys()]).toEqual(expect.arrayContaining(some));
  const tab = await signedIn(examples, { now: examples.clock.now });
  for (const { kind, subject } of byKind.values()) {
    await tab.go("/alerts");
    const rows = tab.page
      .getByRole("row")
      .filter({ has: tab.page.getByText(kind.replaceAll("-", " "), { exact: true }) });
    await tab.follow(rows.getByRole("link", { name: subject, exact: true }));
    expect(await tab.heading(), kind).not.toBe("Alerts");
    expect(await tab.page.getByRole("alert").count(), kind).toBe(0);
    // A workflow's page goes by its name, and its alert by its id.
    if (kind === "workflow-failed") expect(await tab.heading()).toBe("sweep");
    else expect(await tab.main.innerText(), kind).toContain(subject);
  }
});
