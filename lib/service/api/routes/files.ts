import * as z from "zod";
import { compareText } from "../../../core/entity.ts";
import { FILE_STATUSES } from "../../../core/file-record.ts";
import { DEFAULT_LIMIT, decodeCursor, encodeCursor } from "../../../core/paging.ts";
import { listFiles } from "../../../questions/files.ts";
import { hostStatuses } from "../../aggregate/host-status.ts";
import { next, paging, text } from "../parameters.ts";
import { route } from "../route.ts";

const status = z.enum(FILE_STATUSES);

const problem = z.object({
  offset: z.int(),
  severity: z.enum(["damage", "notice"]).describe("`damage` means that some of the file was skipped"),
  code: z.string(),
  message: z.string(),
});

const file = z.object({
  host: z.string(),
  path: z.string(),
  system: z.string().nullable(),
  format: z.string().nullable(),
  status,
  size: z.int(),
  bytesRead: z.int().describe("After unpacking, like the offset of a problem"),
  modified: z.int(),
  timezone: z.string(),
  timezoneAssumed: z.boolean().describe("Neither the file nor its host names a zone"),
  active: z.boolean().describe("It holds a job that is not over, or has changed in the last 24 hours"),
  problems: z.array(problem).describe("The first few"),
  problemCount: z.int(),
});

const host = z.object({
  host: z.string(),
  lastUpload: z.int().nullable(),
  pending: z.int().describe("0 means that every upload seen is in the report"),
  timezone: z.string().nullable(),
  site: z.string().nullable(),
});

export const fileRoutes = [
  route({
    path: "/v1/files",
    summary: "The fate of each file, by host and path",
    query: { path: text.optional().describe("The start of the path"), status: status.optional(), ...paging },
    response: z.object({ files: z.array(file), next }),
    handle: async ({ dataset, hosts, services, query }) => listFiles(dataset, await hosts(), services.now(), query),
  }),
  route({
    path: "/v1/hosts",
    summary: "Each host's last upload, and whether the report has caught up with it",
    query: paging,
    response: z.object({ hosts: z.array(host), next }),
    async handle({ services, options, covers, query: { limit = DEFAULT_LIMIT, cursor } }) {
      const [from] = cursor ? decodeCursor<[string]>(cursor, (parts) => typeof parts[0] === "string") : [""];
      const all = await hostStatuses(services, await options.waitingUploads?.());
      const hosts = all.filter(({ host }) => covers(host) && compareText(host, from) >= 0);
      const following = hosts[limit];
      return { hosts: hosts.slice(0, limit), next: following ? encodeCursor([following.host]) : null };
    },
  }),
];
