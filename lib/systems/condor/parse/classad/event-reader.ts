import type { FileContext, Format, Reader, Sink } from "../../../../core/format.ts";
import type { Json } from "../../../../util/json.ts";
import { GENERIC } from "../../model/codes.ts";
import { Recorder, type SavedRecorder } from "../recorder.ts";
import { readDetails, readHeading } from "./event.ts";
import { AdSplitter, type AdSyntax } from "./splitter.ts";

/** Reads a log of XML or JSON events. */
export function eventReader(syntax: AdSyntax, format: Format, file: FileContext, sink: Sink, saved: Json): Reader {
  const recorder = new Recorder(format, file, sink, saved as SavedRecorder | null);
  const splitter = new AdSplitter(syntax, recorder.damage, (ad, offset, bytes) => {
    const heading = readHeading(ad);
    if (!heading) return recorder.damage.skipMalformed(offset);
    const at = recorder.date(heading, offset);
    if (heading.code === GENERIC) recorder.recordHeader(ad.text("Info") ?? "");
    if (at === null) return;
    const event = recorder.begin(heading, at);
    readDetails(ad, event);
    recorder.show(heading, event, bytes, offset);
    recorder.record(heading, event, offset);
  });
  return {
    read: (bytes, offset) => splitter.read(bytes, offset),
    save: () => recorder.save(),
    finish: (rest) => splitter.finish(rest),
    recordCounts: () => recorder.recordCounts(),
  };
}
