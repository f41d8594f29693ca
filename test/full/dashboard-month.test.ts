import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, describe, expect, it } from "vitest";
import { snapshotOf } from "../../lib/client/html/snapshot.ts";
import { dashboardPage } from "../../lib/util/dashboard-page.ts";
import { closeBrowser, openTab } from "../support/browser.ts";
import { HELD, monthOfLogs, RAN, RUNS, serveMonth, TASKS, WIDE } from "../support/dashboard-month.ts";
import { NOW } from "../support/dashboard-service.ts";
import { followNumbers } from "../support/number-links.ts";
import { read } from "../support/read.ts";

afterAll(closeBrowser);

const service = await serveMonth();
afterAll(service.stop);

async function served(hash: string, options = {}) {
  const { api, token } = service.connection;
  const tab = await openTab(`${api}/#token=${token}`, { now: NOW, expectedErrors: /status of 404/, ...options });
  await tab.go(hash);
  return tab;
}

const folder = mkdtempSync(join(tmpdir(), "jobtrail-dashboard-"));
afterAll(() => rmSync(folder, { recursive: true }));
const reading = await read(Object.assign({}, ...Object.values(monthOfLogs())), {
  timezone: "Europe/London",
  modified: NOW,
});
writeFileSync(join(folder, "report.html"), await dashboardPage(await snapshotOf(reading, NOW)));

const filed = (hash: string) => openTab(`${pathToFileURL(join(folder, "report.html"))}#${hash}`, { offline: true });

const FAILED_TASK = TASKS.find(({ cause }) => cause === "site");
const TASK_PAGE = `/tasks/${encodeURIComponent(FAILED_TASK.task)}`;
const tile = async (tab, label: string) =>
  Number(
    (await tab.main.locator(".tiles li", { hasText: label }).locator("strong").first().innerText()).replace(",", ""),
  );

describe.each([
  ["served", served],
  ["in a file", filed],
])("%s", (_, open) => {
  it("lists, sorts and exports every job that matches, and calls a failed job failed", async () => {
    const tab = await open("/jobs?state=Held");
    expect(await tab.extent("jobs")).toBe(`100 of ${HELD} rows`);
    expect(await tab.exported("jobs")).toHaveLength(1 + HELD);

    await tab.go("/jobs?system=condor");
    await tab.page.getByLabel("Outcome").selectOption("failed");
    await tab.settled();
    expect(new Set((await tab.rows("jobs")).map(({ State }) => State))).toEqual(new Set(["Failed"]));
    const failed = (await tab.exported("jobs")).slice(1);
    expect(failed.filter((line) => line.includes(",Failed,"))).toHaveLength(
      1 + RUNS.filter((run) => run.exitCode).length,
    );

    await tab.go("/jobs?system=condor");
    expect(await tab.extent("jobs")).toBe("100 of at least 1,000 rows");
    expect(await tab.exported("jobs")).toHaveLength(1 + RAN + HELD + 2);
    await tab.go("/jobs?path=job.log&sort-jobs=Since");
    expect((await tab.rows("jobs"))[0].Job).toBe(RUNS[0].id);
  });

  it("sums only the tasks that match, and remembers whose they are", async () => {
    const tab = await open("/tasks");
    expect(await tab.extent("tasks")).toBe(`20 of ${TASKS.length} rows`);
    await tab.page.getByRole("searchbox", { name: "Owner" }).fill("carol");
    await tab.page.keyboard.press("Enter");
    await tab.go("/tasks");
    await tab.page.reload();
    await tab.settled();
    const mine = TASKS.filter(({ owner }) => owner === "carol");
    expect(await tile(tab, "tasks")).toBe(mine.length);
    await tab.go("/");
    const jobs = mine.flatMap((task) => task.jobs).length.toLocaleString("en-US");
    expect(await tab.main.locator(".production").innerText()).toContain(`of ${jobs} jobs finished`);
    expect((await tab.rows("tasks")).filter(({ Task }) => !Task.includes(":carol_"))).toEqual([]);
    await tab.page.getByRole("searchbox", { name: "Owner" }).fill("");
    await tab.settled();
    expect(await tab.main.locator(".production").innerText()).not.toContain(`of ${jobs} jobs finished`);

    await tab.go("/?owner=ann");
    expect([await tile(tab, "Idle"), await tab.page.getByRole("alert").count()]).toEqual([1, 0]);

    await tab.go("/tasks?name=SKIM_1");
    const named = TASKS.filter(({ request }) => request.includes("skim_1"));
    const failures = named.flatMap((task) => task.jobs).filter(({ error, ends }) => error && ends <= NOW - 3600);
    expect([await tile(tab, "tasks"), await tile(tab, "jobs failed")]).toEqual([named.length, failures.length]);
    expect((await tab.rows("exit-codes")).reduce((sum, { Jobs }) => sum + Number(Jobs), 0)).toBe(failures.length);
    await tab.follow(tab.page.getByText("All next steps as one script"));
    expect(await tab.page.getByLabel("Script of next steps").innerText()).toMatch(
      /^#!.*crab resubmit -d \/work\/crab_skim_1/s,
    );
  });

  it("leads on to every troubled workflow, failed node, failed job of a task and problem of a file", async () => {
    const tab = await open("/");
    expect(await tab.extent("workflows")).toBe("3 of 8 rows");
    await tab.go(`/workflows/${WIDE}`);
    expect(await tab.main.innerText()).toContain("Here are 3 of 60");
    await tab.follow("60 failed");
    expect((await tab.exported("nodes")).filter((line) => line.includes(",failed,"))).toHaveLength(60);

    await tab.go(`${TASK_PAGE}?exitCode=8028`);
    expect(await tab.exported("task-jobs")).toHaveLength(1 + FAILED_TASK.jobs.filter(({ error }) => error).length);
    expect((await tab.rows("reports")).length).toBeGreaterThan(1);

    await tab.go("/hosts?path=accounting");
    await tab.follow(tab.page.getByText("1 of 5 problems"));
    expect((await tab.tableOf("files").innerText()).match(/At byte/g)).toHaveLength(5);
  });

  it("opens the machine, the job and the attempt that a link stood for", async () => {
    const tab = await open("/sites/Summit");
    await tab.follow("n04");
    const failed = RUNS.filter(({ site, machine, exitCode }) => site === "Summit" && machine === "n04" && exitCode);
    expect(await tile(tab, "failed runs")).toBe(failed.length);

    for (const [hash, table] of [
      ["/jobs?site=Annex&outcome=failed", "jobs"],
      ["/machines/a1?site=Annex", "failed-runs"],
    ]) {
      await tab.go(hash);
      await tab.follow(tab.tableOf(table).getByRole("link", { name: "7.0" }));
      expect(await tab.rows("runs")).toMatchObject([{ Exit: "42" }]);
    }

    await tab.go(`/workflows/${WIDE}/fit_000`);
    expect(await tab.main.locator(".error").innerText()).toContain("exit code 9");
    const stderr = tab.page.getByLabel("Standard error");
    expect(await stderr.innerText()).toMatch(/^step 0 is fine\n.*\nthe solver diverged\n$/s);
    expect(
      await stderr.evaluate((box) => box.scrollTop > 0 && box.scrollHeight - box.scrollTop - box.clientHeight < 2),
    ).toBe(true);
    // No log holds its HTCondor job.
    expect(await tab.main.locator(".facts").innerText()).toContain("HTCondor job");
    expect(await tab.main.locator(".facts a[href]").count()).toBe(0);
    await tab.follow("Attempt 1");
    expect(await tab.main.innerText()).toMatch(/Exit code\s+7/);
    expect(await tab.main.innerText()).not.toContain("exit code 9");
  });

  it("opens that many rows from every number that is a link", { timeout: 600_000 }, async () => {
    const tab = await open("/");
    const views = [
      "",
      "tasks",
      TASK_PAGE.slice(1),
      "workflows",
      "findings",
      "sites",
      "sites/Summit",
      "sites/Lakeside?window=7d",
    ];
    const others = [
      "machines/n04?site=Summit&window=30d",
      "states",
      "queues",
      "usage",
      "alerts",
      "hosts",
      "?owner=bob",
    ];
    const links = await tab.page.evaluate(
      followNumbers,
      [...views, ...others].map((view) => `#/${view}`),
    );
    expect(links.filter(({ number, rows }) => number !== rows)).toEqual([]);
    expect(links.map(({ text }) => text)).toEqual(
      expect.arrayContaining(["3 jobs held", "60 failed", `${HELD} Held`, "8 workflows"]),
    );
  });

  it("shows usage with a total, a queue's forecast, and caveats beside the numbers", async () => {
    const tab = await open("/usage");
    // Slurm's 120 jobs ran for 3 hours on 4 cores, and every fourth on 2 GPUs.
    const vision = (await tab.rows("usage")).filter(({ Group }) => Group === "vision");
    expect(vision.map(({ Month }) => Month)).toEqual(["2026-11", "2026-12"]);
    const total = (await tab.exported("usage")).at(-1).split(",");
    expect([total[0], Math.round(Number(total[2])), Number(total[3])]).toEqual(["Total", 1440 + RAN + 2 + 3, 180]);
    expect(await tab.main.getByRole("note").innerText()).toContain("Incomplete");
    await tab.go("/queues");
    expect(
      (await tab.rows("waits")).find(({ Queue, System }) => System === "slurm" && Queue === "batch"),
    ).toMatchObject({
      "Expected wait": expect.stringMatching(/9 in 10 within/),
    });
  });
});

it("sums a window in the chosen zone, alike in a row, on its page and in its jobs", async () => {
  const tab = await served("/sites/Summit?window=dates&to=2026-12-23", { timezoneId: "Asia/Tokyo" });
  const before = (zone: string) =>
    RUNS.filter(({ site, end }) => site === "Summit" && end * 1000 < Date.parse(`2026-12-24T00:00${zone}`));
  const good = (runs) => runs.filter(({ exitCode }) => !exitCode).length;
  expect(await tile(tab, "good jobs")).toBe(good(before("+09:00")));
  await tab.page.getByLabel("Times in").selectOption("America/Chicago");
  await tab.settled();
  const runs = before("-06:00");
  expect(await tile(tab, "good jobs")).toBe(good(runs));
  const lastDay = runs.filter(({ end }) => end * 1000 >= Date.parse("2026-12-23T00:00-06:00"));
  expect((await tab.rows("days")).at(-1)).toMatchObject({ Day: "2026-12-23", "Good jobs": String(good(lastDay)) });
  await tab.follow("n00");
  expect(await tile(tab, "good jobs")).toBe(good(runs.filter(({ machine }) => machine === "n00")));
  await tab.follow(tab.page.getByLabel("Breadcrumb").getByText("Summit"));
  await tab.follow("Jobs whose latest run was here");
  expect(await tab.extent("jobs")).toBe(`100 of ${runs.length} rows`);
  expect((await tab.rows("jobs"))[0].Since).toBe(
    new Date((runs.at(-1).end - 6 * 3600) * 1000).toISOString().slice(0, 19).replace("T", " "),
  );
});

it("counts the time that a job has waited so far", async () => {
  const tab = await served("/jobs/slurm/slurm/6000");
  expect(await tab.main.innerText()).toMatch(/Queued for\s+10 min so far/);
});

it("applies a typed date only once it is whole", async () => {
  const { page, ...tab } = await served("/sites?window=dates&from=2025-12-01");
  const entries = await page.evaluate(() => history.length);
  await page.getByLabel("First day").focus();
  await page.keyboard.type("12102026", { delay: 20 });
  expect(page.url()).toContain("from=2025-12-01");
  await page.keyboard.press("Enter");
  await tab.settled();
  expect([page.url().split("?")[1], await page.evaluate(() => history.length)]).toEqual([
    "window=dates&from=2026-12-10&tz=UTC",
    entries + 1,
  ]);
});

it("comes back to the same rows and the same place", async () => {
  const { page, ...tab } = await served("/jobs?state=Held");
  await tab.follow(page.getByText("Show more"));
  const job = page.getByRole("link", { name: "900.120", exact: true });
  await job.scrollIntoViewIfNeeded();
  const scrolled = await page.evaluate(() => scrollY);
  await tab.follow(job);
  await page.goBack();
  await tab.settled();
  expect(scrolled).toBeGreaterThan(1000);
  expect([await tab.extent("jobs"), await page.evaluate(() => scrollY)]).toEqual([`200 of ${HELD} rows`, scrolled]);
});

it("keeps an opened alert and a copied command with their row when a refresh moves it", async () => {
  const { page, ...tab } = await served("/alerts", { permissions: ["clipboard-read", "clipboard-write"] });
  expect((await tab.rows("alerts"))[0].Delivery).toMatch(/^printed/);
  const withoutFirst = (list: string) => async (route) => {
    const json = await (await route.fetch()).json();
    await route.fulfill({ json: { ...json, [list]: json[list].slice(1) } });
  };
  for (const [list, opener, mark] of [
    ["alerts", "summary", "details[open]"],
    ["tasks", "button", "button:text('Copied')"],
  ]) {
    await tab.go(`/${list}`);
    const rows = tab.tableOf(list).locator("tbody tr");
    const name = await rows.nth(1).locator("a").first().innerText();
    await rows.nth(1).locator(opener).click();
    await rows.nth(1).locator(mark).waitFor();
    await page.route(`**/v1/${list}?*`, withoutFirst(list));
    // Without moving the focus, as the timer does.
    await page.getByRole("button", { name: "Refresh" }).dispatchEvent("click");
    await rows.first().getByText(name, { exact: true }).waitFor();
    expect([await rows.first().locator(mark).count(), await rows.locator(mark).count()]).toEqual([1, 1]);
  }
});

it("retries, asks three things at a time, and keeps its content through a failed refresh", async () => {
  const { page, ...tab } = await served("/hosts", { expectedErrors: /ERR_FAILED/ });
  const flight = { now: 0, most: 0, failures: 2 };
  await page.route("**/v1/**", async (route) => {
    if (flight.failures-- > 0) return route.abort();
    flight.most = Math.max(flight.most, ++flight.now);
    const response = await route.fetch();
    flight.now--;
    await route.fulfill({ response });
  });
  const refresh = () => tab.follow(page.getByRole("button", { name: "Refresh" }));
  await tab.go("/?host=lxplus");
  expect([flight.most, await page.getByRole("alert").count()]).toEqual([3, 0]);

  const shown = await tab.rows("tasks");
  flight.failures = Number.POSITIVE_INFINITY;
  await refresh();
  expect(await page.getByRole("alert").innerText()).toContain("What is shown may be out of date");
  expect(await tab.rows("tasks")).toEqual(shown);
  flight.failures = 0;
  await refresh();
  expect(await page.getByRole("alert").count()).toBe(0);
  await page.unrouteAll({ behavior: "wait" });
});

it("leads with progress and a finish range, and on a phone keeps the name and the action in view", async () => {
  const { page, ...tab } = await served("/", { viewport: { width: 360, height: 720 } });
  expect(await tab.main.locator(".production li").first().innerText()).toMatch(
    /CRAB production.*jobs finished.*9 in 10 within/s,
  );
  const isInView = async (locator) => {
    const { x, width } = await locator.first().boundingBox();
    return x >= 0 && x + width <= 360;
  };
  const tasks = tab.tableOf("tasks");
  expect([await isInView(tasks.getByRole("link")), await isInView(tasks.locator(".command button"))]).toEqual([
    true,
    true,
  ]);
  await tab.go("/jobs?state=Held");
  await page.getByLabel("Table of jobs").evaluate((box) => box.scrollTo(9999, 0));
  expect(await isInView(tab.tableOf("jobs").getByRole("link"))).toBe(true);
  await tab.go("/usage?host=pbs");
  expect(await tab.main.innerText()).toContain("Utilisation is of the 24 cores");
});

it("has no serious violation in either theme, and no sideways scroll, on any view", { timeout: 600_000 }, async () => {
  const { page, ...tab } = await served("/");
  const lists = [
    "/",
    "/tasks?owner=bob",
    "/workflows",
    "/jobs?site=Annex",
    "/findings",
    "/sites",
    "/queues",
    "/usage",
    "/states",
    "/alerts?owner=bob",
    "/hosts",
  ];
  const details = [
    TASK_PAGE,
    `/workflows/${WIDE}`,
    `/workflows/${WIDE}/fit_000`,
    "/jobs/slurm/slurm/6000",
    "/sites/Summit",
    "/machines/n04?window=7d",
    "/states/1?state=Wait",
  ];
  for (const view of [...lists, ...details]) {
    await tab.go(view);
    expect(await page.getByRole("alert").allInnerTexts(), view).toEqual([]);
    expect(await tab.violations(), view).toEqual([]);
    await page.emulateMedia({ colorScheme: "dark" });
    expect(await tab.violations(["color-contrast", "link-in-text-block"]), `${view} in the dark`).toEqual([]);
    await page.emulateMedia({ colorScheme: "light" });
    await page.setViewportSize({ width: 360, height: 720 });
    expect(await page.evaluate(() => document.documentElement.scrollWidth), view).toBe(360);
    await page.setViewportSize({ width: 1280, height: 720 });
  }
});
