import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, expect, it } from "vitest";
import { movedExamples } from "../../scripts/examples.ts";
import { closeBrowser, openTab } from "../support/browser.ts";
import { folderWith, jobtrail, jobtrailJson } from "../support/cli.ts";
import { execute, hold, logText, submit, T0, terminate } from "../support/condor-log.ts";

afterAll(closeBrowser);

async function openReport(logs: string) {
  const file = join(folderWith(), "report.html");
  const { code, stderr } = await jobtrail(["report", logs, "--html", file]);
  expect(code, stderr).toBe(0);
  const url = pathToFileURL(file).href;
  return { ...(await openTab(url, { offline: true })), url, stderr };
}

/** Runs in the page. Opens every address that links lead to, and gives what each shows. */
async function crawl() {
  const turn = () => new Promise((resolve) => setTimeout(resolve));
  // Effects wait for a frame, which would make a thousand views slow.
  window.requestAnimationFrame = (callback) => setTimeout(callback);
  const hashes = new Set(["#/"]);
  const views = [];
  for (const hash of hashes) {
    if (location.hash !== hash) {
      await new Promise((resolve) => {
        addEventListener("hashchange", resolve, { once: true });
        location.hash = hash;
      });
    }
    for (let calm = 0; calm < 2; calm = document.querySelector(".loading") ? 0 : calm + 1) await turn();
    for (const link of document.querySelectorAll("a[href^='#']")) hashes.add(link.getAttribute("href"));
    const error = document.querySelector("[role=alert]")?.textContent;
    views.push({
      hash,
      error,
      hasContent: document.querySelector("main :is(td, dd, .tiles, .cards, .lane, pre)") !== null,
    });
  }
  return views;
}

it("works with no request, and every link in it leads to content", { timeout: 600_000 }, async () => {
  const examples = folderWith(movedExamples());
  const tab = await openReport(examples);
  const { counts } = await jobtrailJson(["report", examples]);
  expect((await tab.main.locator(".tiles li").allTextContents()).sort()).toEqual(
    Object.entries(counts)
      .map(([state, jobs]) => `${jobs} ${state}`)
      .sort(),
  );
  expect(await tab.violations()).toEqual([]);
  const views = await tab.page.evaluate(crawl);
  const sections = new Set(views.map(({ hash }) => /^#\/(\w*)/.exec(hash)[1]));
  expect([...sections].sort().join()).toBe(
    ",alerts,findings,hosts,jobs,machines,queues,sites,states,tasks,usage,workflows",
  );
  // Only a service raises alerts, and that view says so.
  expect(views.filter(({ error, hasContent }) => error || !hasContent)).toEqual([
    { hash: "#/alerts", hasContent: false },
  ]);
  expect(tab.requests).toEqual([tab.url]);

  await tab.go("/states");
  await tab.follow(tab.tableOf("changes").getByRole("button", { name: "Held in" }));
  await tab.follow(tab.tableOf("changes").getByRole("link"));
  await tab.main.getByRole("combobox").selectOption("Held");
  await tab.settled();
  expect(new Set((await tab.rows("moves")).map(({ State }) => State))).toEqual(new Set(["Held"]));
  await tab.go("/findings?kind=held&system=pbs");
  expect(await tab.rows("findings")).toMatchObject([{ Kind: "held", Subject: expect.stringContaining("attempts") }]);
});

it("keeps markup as text, and does not link to what its limits left out", async () => {
  const reason = "</script><script>alert(1)</script>";
  const events = Array.from({ length: 101 }, (_, job) => {
    const id = `${job + 1}.0`;
    return [
      submit(id, T0),
      execute(id, T0, { site: `Site${job}` }),
      terminate(id, T0 + 60, { exitCode: job === 100 ? 1 : 0 }),
    ];
  });
  const log = logText([...events.flat(), submit("200.0", T0), hold("200.0", T0 + 1, { reason })]);
  const tab = await openReport(folderWith({ "job.log": log }));
  expect(tab.stderr).toContain("100 of 101 sites have a page of their own");
  await tab.go("/jobs/local/condor/200.0");
  expect(await tab.page.getByLabel("Hold reason").innerText()).toBe(reason);
  await tab.go("/sites");
  for (const _ of [1, 2]) await tab.follow(tab.tableOf("sites").getByText("Show more"));
  expect([(await tab.rows("sites")).length, await tab.tableOf("sites").getByRole("link").count()]).toEqual([101, 100]);
  await tab.follow("Site100");
  expect(await tab.main.innerText()).toMatch(/1\s+failed runs/);
});
