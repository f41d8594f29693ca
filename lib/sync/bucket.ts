import {
  AbortMultipartUploadCommand,
  type CompletedPart,
  CompleteMultipartUploadCommand,
  CreateMultipartUploadCommand,
  HeadObjectCommand,
  ListObjectsV2Command,
  PutObjectCommand,
  type S3Client,
  UploadPartCommand,
  UploadPartCopyCommand,
} from "@aws-sdk/client-s3";

export type Metadata = Record<string, string>;

export interface StoredObject {
  size: number;
  etag: string;
  metadata: Metadata;
}

/** Well under S3's 5 GiB, so that one copy does not outlast a request's time limit. */
const COPY_PART_BYTES = 1024 ** 3;
const ABORT_TIMEOUT_MS = 5000;

export function httpStatus(error: unknown): number | undefined {
  return (error as { $metadata?: { httpStatusCode?: number } }).$metadata?.httpStatusCode;
}

/** Stores differ on whether an ETag has its quotes. */
function bare(etag = ""): string {
  return etag.replaceAll('"', "");
}

/** One host's part of the bucket. Paths are below its prefix, and every write gives the new object's ETag. */
export class Bucket {
  private readonly sending: { abortSignal?: AbortSignal };

  constructor(
    private readonly s3: S3Client,
    private readonly name: string,
    private readonly prefix: string,
    signal?: AbortSignal,
  ) {
    this.sending = { abortSignal: signal };
  }

  /** The ETag of each path. */
  async list(): Promise<Map<string, string>> {
    const etags = new Map<string, string>();
    let token: string | undefined;
    do {
      const request = {
        Bucket: this.name,
        Prefix: this.prefix,
        EncodingType: "url",
        ContinuationToken: token,
      } as const;
      const page = await this.s3.send(new ListObjectsV2Command(request), this.sending);
      for (const { Key = "", ETag } of page.Contents ?? []) {
        const key = page.EncodingType === "url" ? decodeURIComponent(Key.replaceAll("+", " ")) : Key;
        etags.set(key.slice(this.prefix.length), bare(ETag));
      }
      token = page.NextContinuationToken;
    } while (token);
    return etags;
  }

  /** Throws unless the bucket answers and we may use it. */
  async check(): Promise<void> {
    await this.s3.send(new ListObjectsV2Command({ Bucket: this.name, Prefix: this.prefix, MaxKeys: 1 }), this.sending);
  }

  /** Null if it is gone, or if we may write it but not read it. */
  async head(path: string): Promise<StoredObject | null> {
    try {
      const head = await this.s3.send(new HeadObjectCommand(this.at(path)), this.sending);
      return { size: head.ContentLength ?? 0, etag: bare(head.ETag), metadata: head.Metadata ?? {} };
    } catch (error) {
      if (httpStatus(error) === 404 || httpStatus(error) === 403) return null;
      throw error;
    }
  }

  async put(path: string, Body: Buffer, Metadata: Metadata): Promise<string> {
    return bare((await this.s3.send(new PutObjectCommand({ ...this.at(path), Body, Metadata }), this.sending)).ETag);
  }

  /** Makes an object of all of `base`, copied within the store, and then `parts`. Readers see it whole or not at all. */
  async assemble(path: string, base: StoredObject | null, parts: AsyncIterable<Buffer>, Metadata: Metadata) {
    const { s3, sending } = this;
    const { UploadId } = await s3.send(new CreateMultipartUploadCommand({ ...this.at(path), Metadata }), sending);
    const upload = { ...this.at(path), UploadId };
    const Parts: CompletedPart[] = [];
    try {
      for (const source of base ? this.copySources(path, base) : []) {
        const PartNumber = Parts.length + 1;
        const copy = await s3.send(new UploadPartCopyCommand({ ...upload, ...source, PartNumber }), sending);
        Parts.push({ PartNumber, ETag: copy.CopyPartResult?.ETag });
      }
      for await (const Body of parts) {
        const PartNumber = Parts.length + 1;
        const { ETag } = await s3.send(new UploadPartCommand({ ...upload, PartNumber, Body }), sending);
        Parts.push({ PartNumber, ETag });
      }
      const completion = new CompleteMultipartUploadCommand({ ...upload, MultipartUpload: { Parts } });
      return bare((await s3.send(completion, sending)).ETag);
    } catch (error) {
      // The first failure is the one to report. If this fails too, the bucket's own clean-up takes the parts.
      const abortSignal = AbortSignal.timeout(ABORT_TIMEOUT_MS);
      await s3.send(new AbortMultipartUploadCommand(upload), { abortSignal }).catch(() => {});
      throw error;
    }
  }

  /** Ranges of equal length, as none may be under 5 MiB. Each fails if the object is no longer the one we compared. */
  private copySources(path: string, { size, etag }: StoredObject) {
    const CopySource = `${this.name}/${this.prefix}${path}`.split("/").map(encodeURIComponent).join("/");
    const count = Math.ceil(size / COPY_PART_BYTES);
    const bound = (index: number) => Math.round((size / count) * index);
    return Array.from({ length: count }, (_, index) => ({
      CopySource,
      CopySourceIfMatch: `"${etag}"`,
      CopySourceRange: count > 1 ? `bytes=${bound(index)}-${bound(index + 1) - 1}` : undefined,
    }));
  }

  private at(path: string) {
    return { Bucket: this.name, Key: this.prefix + path };
  }
}
