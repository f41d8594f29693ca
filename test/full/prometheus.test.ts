import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { cluster, log } from "../questions/diagnosis/support.ts";
import { folderWith } from "../support/cli.ts";
import { spawnService } from "../support/service.ts";

const dashboard = JSON.parse(readFileSync("grafana/jobtrail.json", "utf8"));
const PATIENCE = { timeout: 60_000, interval: 250 };
const ODD_SITE = 'Say "hi" \\ {é}';

/** Starts Prometheus with the manual's own scrape settings, and gives a way to call its API. */
async function startPrometheus({ api, token }) {
  const [, settings] = /```yaml\n(scrape_configs:.*?)```/s.exec(readFileSync("docs/prometheus.md", "utf8"));
  const config = settings
    .replace(/127\.0\.0\.1:\d+/, new URL(api).host)
    .replace("scrape_interval: 1m", "scrape_interval: 1s");
  const cwd = folderWith({ "prometheus.yml": config, "jobtrail-token": token });
  const flags = ["--config.file=prometheus.yml", "--storage.tsdb.path=data", "--web.listen-address=127.0.0.1:0"];
  const child = spawn("prometheus", flags, { cwd, stdio: ["ignore", "ignore", "pipe"] });
  const ended = once(child, "exit");
  onTestFinished(async () => {
    child.kill();
    await ended;
  });
  let said = "";
  child.stderr.on("data", (text) => {
    said += text;
  });
  await vi.waitFor(() => expect(said).toContain("Server is ready"), PATIENCE);
  const [, address] = /"Listening on" address=(127\.0\.0\.1:\d+)/.exec(said);
  return async (route, parameters) => {
    const answer = await (await fetch(`http://${address}/api/v1/${route}?${new URLSearchParams(parameters)}`)).json();
    expect(answer, JSON.stringify(parameters)).toMatchObject({ status: "success" });
    return answer.data;
  };
}

it("passes promtool, and lets Prometheus answer every query of the Grafana dashboard", async () => {
  const service = await spawnService(folderWith());
  onTestFinished(async () => void (await service.stop()));
  for (const path of readdirSync("examples", { recursive: true, encoding: "utf8" })) {
    const [host, ...rest] = path.split("/");
    const file = join("examples", path);
    if (host !== "grid" && rest.length > 0 && statSync(file).isFile())
      await service.upload(host, rest.join("/"), readFileSync(file));
  }
  const jobs = (id) => log(cluster(id, 10, (proc) => ({ site: ODD_SITE, exitCode: proc % 2 })));
  await service.upload("odd", "1.log", jobs(1));
  await service.caughtUp();

  const input = await (await service.request("/metrics")).text();
  expect(spawnSync("promtool", ["check", "metrics"], { input, encoding: "utf8" })).toMatchObject({
    status: 0,
    stderr: "",
  });

  const ask = await startPrometheus(service.connection);
  const valuesOf = async (query) => (await ask("query", { query })).result.map(({ value }) => Number(value[1]));
  const failedAtOddSite = `jobtrail_site_runs_total{site=${JSON.stringify(ODD_SITE)}, outcome="failed"}`;
  await vi.waitFor(async () => expect(await valuesOf(failedAtOddSite)).toEqual([5]), PATIENCE);
  // Rates need something to have happened between two scrapes.
  await service.upload("odd", "2.log", jobs(2));
  await service.caughtUp();
  await vi.waitFor(async () => expect(await valuesOf(failedAtOddSite)).toEqual([10]), PATIENCE);

  const answers = new Map();
  for (const { title, targets } of dashboard.panels) {
    for (const { expr } of targets) {
      const values = await valuesOf(expr.replace(/\$(host|system)/g, ".*").replaceAll("$__range", "1d"));
      expect(values.length, title).toBeGreaterThan(0);
      expect(
        values.filter((value) => !Number.isFinite(value)),
        title,
      ).toEqual([]);
      answers.set(title, values);
    }
  }
  const { counts } = await service.get("/v1/report");
  expect(answers.get("Held")).toEqual([counts.Held]);
  expect(answers.get("Queued")).toEqual([counts.Wait + counts.Idle]);
  expect(answers.get("Share of runs that failed, by site")).toEqual([expect.closeTo(0.5)]);
  for (const { query } of dashboard.templating.list.filter(({ type }) => type === "query")) {
    const [, metric, label] = /^label_values\((\w+), (\w+)\)$/.exec(query);
    expect(await ask(`label/${label}/values`, { "match[]": metric })).toContain("pbs");
  }
});
