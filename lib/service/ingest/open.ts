import { logsIn } from "../../parse/archive.ts";
import { type Chunks, close, type Decoded, decode } from "../../parse/decode.ts";
import { formatOf } from "../../parse/detect.ts";
import { LimitExceeded } from "../../parse/faults.ts";
import { FORMATS } from "../../systems/index.ts";
import type { Services } from "../services.ts";
import { objectChunks } from "../store/bucket.ts";
import type { Upload } from "./upload.ts";

async function isLog(path: string, text: Chunks): Promise<boolean> {
  const { known, chunks } = await formatOf(FORMATS, text, path);
  await close(chunks);
  return known !== null && !known.format.supporting;
}

async function holdsLog(path: string, { chunks, isTar }: Decoded): Promise<boolean> {
  if (!isTar) return isLog(path, chunks);
  for await (const member of logsIn(FORMATS, { path, chunks }))
    if (await isLog(member.path, member.chunks)) return true;
  return false;
}

/**
 * An object's text from its start. A packed file is unpacked anew each time reading resumes, which only gzip is fast
 * enough for, and a cursor stands for one log. So logs in other packings and in archives are refused.
 */
export async function openObject(services: Services, { object, path }: Upload): Promise<Decoded> {
  const open = () => decode(objectChunks(services, object, 0));
  const decoded = await open();
  const { packing, isTar } = decoded;
  if (!isTar && (packing === null || packing === "gzip")) return decoded;
  if (!(await holdsLog(path, decoded))) return open();
  const cause = isTar ? "Is a tar archive" : `Is packed with ${packing}`;
  const cure = "upload it with jobtrail sync, or unpacked, or in gzip";
  throw new LimitExceeded("packed", `${cause}, which the service does not unpack: ${cure}`);
}
