import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import axe from "axe-core";
import { type Browser, chromium, type Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";

const QUIET = ["gpu", "quic", "background-networking", "component-update", "sync"].map((name) => `--disable-${name}`);

const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .map((folder) => join(folder, "chromium"))
  .find(existsSync);
if (!executablePath) throw new Error("These tests need chromium on PATH");

let browser: Browser | undefined;

/** For `afterAll`. The tests of a file share one browser. */
export async function closeBrowser() {
  await browser?.close();
  browser = undefined;
}

/** Waits until the view has drawn, and nothing in it is still loading. */
function settled(page: Page) {
  return page.evaluate(async () => {
    // Preact runs an effect after the next paint, and an answer may start another request.
    for (
      let calm = 0;
      calm < 3;
      calm = document.querySelector("main h1") && !document.querySelector(".loading") ? calm + 1 : 0
    ) {
      await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    }
  });
}

/**
 * A tab at `url`, until the test ends. The test fails if the page throws, opens a dialog, breaks its content security
 * policy, or logs an error that `expectedErrors` does not match.
 */
export async function openTab(url: string, { now = undefined, expectedErrors = /^$/, ...options } = {}) {
  browser ??= await chromium.launch({ executablePath, args: QUIET });
  const context = await browser.newContext({ timezoneId: "UTC", ...options });
  context.setDefaultTimeout(60_000);
  const page = await context.newPage();
  const [faults, requests] = [[], []];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("dialog", (dialog) => faults.push(`A dialog: ${dialog.message()}`) && dialog.dismiss());
  page.on(
    "console",
    (line) => line.type() === "error" && !expectedErrors.test(line.text()) && faults.push(line.text()),
  );
  context.on("request", (request) => requests.push(request.url()));
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  if (now) await page.addInitScript((time) => Object.assign(Date, { now: () => time * 1000 }), now);
  await page.goto(url);
  await settled(page);

  const main = page.locator("main");
  const tableOf = (name: string) =>
    page.locator(".table", { has: page.getByLabel(`Table of ${name}`, { exact: true }) });
  return {
    page,
    main,
    requests,
    tableOf,
    settled: () => settled(page),
    heading: () => main.locator("h1").innerText(),
    async go(hash: string) {
      await page.evaluate((address) => Object.assign(location, { hash: address }) && undefined, hash);
      await settled(page);
    },
    /** Clicks the first link with this text, or at this locator. */
    async follow(link) {
      await (typeof link === "string" ? page.getByRole("link", { name: link, exact: true }) : link).first().click();
      await settled(page);
    },
    /** The rows on show, each by its columns' labels. */
    rows: (name: string) =>
      tableOf(name).evaluate((table) => {
        const labels = [...table.querySelectorAll("th")].map((cell) => cell.textContent);
        const cellsOf = (row) => [...row.cells].map((cell, at) => [labels[at], cell.textContent.trim()]);
        return [...table.querySelectorAll("tbody tr")].map((row) => Object.fromEntries(cellsOf(row)));
      }),
    /** What a table says of its length, such as `100 of 296 rows`. */
    extent: (name: string) => tableOf(name).locator(".below > span").first().innerText(),
    /** The lines of a table's CSV file. */
    async exported(name: string) {
      const [file] = await Promise.all([page.waitForEvent("download"), tableOf(name).getByText("Export").click()]);
      return readFileSync(await file.path(), "utf8")
        .trim()
        .split("\n");
    },
    /** What axe finds serious or critical, by all its rules or by some. */
    async violations(rules?: string[]) {
      if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
      const { violations } = await page.evaluate(
        (runOnly) => window.axe.run({ resultTypes: ["violations"], preload: false, ...(runOnly && { runOnly }) }),
        rules,
      );
      return violations
        .filter(({ impact }) => impact === "serious" || impact === "critical")
        .map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
    },
  };
}
