import { AwsError } from "../aws/reply.ts";
import { readAll } from "../aws/request.ts";
import type { S3Call } from "./call.ts";
import { readPayload } from "./payload.ts";

const MAX_XML_BYTES = 4 * 1024 * 1024;
/** A key of the greatest length with every byte escaped. */
const MAX_VALUE_CHARACTERS = 8192;
const ENTITIES = new Map(Object.entries({ amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" }));

/**
 * The two XML bodies that we take are flat lists, so they are scanned for their values. A general parser ran out of a
 * 128 MB heap on bodies within the size limit.
 */
export async function readXmlList(call: S3Call, root: string): Promise<(element: string, max: number) => string[]> {
  // On these calls an x-amz-checksum header may describe the finished object, not the body.
  const text = (await readAll(readPayload(call, ["content-md5"]).bytes, MAX_XML_BYTES)).toString();
  if (!text.trimEnd().endsWith(`</${root}>`) || text.includes("<!")) throw malformedXml();
  return (element, max) => {
    const values: string[] = [];
    for (const [, value = ""] of text.matchAll(new RegExp(`<${element}>([^<]*)`, "g"))) {
      if (!value || value.length > MAX_VALUE_CHARACTERS || values.length === max) throw malformedXml();
      values.push(value.replace(/&(#x[\da-f]{1,6}|#\d{1,7}|\w{2,4});/gi, decodeEntity));
    }
    return values;
  };
}

function decodeEntity(_whole: string, name: string): string {
  const code = name.startsWith("#") ? Number(`0${name.slice(1)}`) : Number.NaN;
  const character = code <= 0x10ffff ? String.fromCodePoint(code) : ENTITIES.get(name);
  if (character === undefined) throw malformedXml();
  return character;
}

export function malformedXml(): AwsError {
  return new AwsError(400, "MalformedXML", "The body is not the XML that this call takes");
}
