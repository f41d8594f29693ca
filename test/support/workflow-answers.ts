import { filesClient } from "../../lib/client/files.ts";
import { QUESTIONS } from "../../lib/questions/index.ts";
import { describeWorkflow } from "../../lib/systems/pegasus/questions/detail.ts";
import { findWorkflowNode } from "../../lib/systems/pegasus/questions/nodes.ts";
import { listWorkflows } from "../../lib/systems/pegasus/questions/workflows.ts";
import { seededRandom } from "./condor-log.ts";
import { read } from "./read.ts";

/** The workflow queries, on files held in memory. With no id, they ask for the first workflow. */
export async function readWorkflow(files, options = {}) {
  const reading = await read(files, options);
  const { dataset, host } = reading;
  const { workflows } = await listWorkflows(dataset, [host], { limit: 1000 });
  const detail = (id = workflows[0].id, query = {}) => describeWorkflow(dataset, [host], id, { limit: 1000, ...query });
  const node = (name, attempt?, id = workflows[0].id) => findWorkflowNode(dataset, [host], { id, name, attempt });
  return { reading, workflows, detail, node };
}

/** Every workflow, and every attempt of every node with its text. */
async function everything({ workflows, detail, node }) {
  const details = [];
  for (const { id } of workflows) {
    const workflow = await detail(id);
    const attempts = workflow.nodes.flatMap(({ name, attempts }) =>
      attempts.map(({ number }) => node(name, number, id)),
    );
    details.push({ workflow, attempts: await Promise.all(attempts) });
  }
  return { workflows, details };
}

export async function offlineAnswers(files, options) {
  const { reading, workflows } = await readWorkflow(files, options);
  const firstPage = async (question, params) => (await filesClient(reading).pages(question, params).next()).value;
  const detail = (id) => firstPage(QUESTIONS.workflow, { id });
  const node = (name, attempt, id) => firstPage(QUESTIONS.workflowNode, { id, name, attempt });
  return JSON.parse(JSON.stringify(await everything({ workflows, detail, node })));
}

export async function serviceAnswers(service, host) {
  return everything({
    workflows: await service.all(`/v1/workflows?host=${host}`, "workflows"),
    detail: (id) => service.get(`/v1/workflows/${id}?host=${host}&limit=1000`),
    node: (name, attempt, id) =>
      service.get(`/v1/workflows/${id}/nodes/${encodeURIComponent(name)}?host=${host}&attempt=${attempt}`),
  });
}

/** Uploads each file as up to `cuts` ever longer starts of it and then whole, all shuffled, with ticks in between. */
export async function uploadInPieces(service, host, files, { seed, cuts = 2, ticks = 6, metadata = {} }) {
  const random = seededRandom(seed);
  const uploads = Object.entries(files).flatMap(([path, content]) => {
    const bytes = Buffer.from(content);
    const draws = (count) => Array.from({ length: count }, random).sort((a, b) => a - b);
    const shares = [...draws(Math.floor(random() * (cuts + 1))), 1];
    return draws(shares.length).map((turn, index) => ({
      turn,
      path,
      body: bytes.subarray(0, Math.floor(bytes.length * shares[index])),
    }));
  });
  uploads.sort((a, b) => a.turn - b.turn);
  for (const { path, body } of uploads) {
    await service.upload(host, path, body, metadata);
    if (random() < ticks / uploads.length) await service.caughtUp();
    else await service.ingested();
  }
  await service.caughtUp();
}
