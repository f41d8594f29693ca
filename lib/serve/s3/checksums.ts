import { createHash } from "node:crypto";
import zlib from "node:zlib";

export interface Checksum {
  update(bytes: Buffer): unknown;
  digest(): Buffer;
}

/** By the header or trailer that carries each, in base64. */
export const CHECKSUMS = new Map<string, () => Checksum>([
  ["content-md5", () => createHash("md5")],
  ["x-amz-checksum-sha1", () => createHash("sha1")],
  ["x-amz-checksum-sha256", () => createHash("sha256")],
  // zlib has had a CRC only since Node 20.15.
  ["x-amz-checksum-crc32", typeof zlib.crc32 === "function" ? nativeCrc32 : reflectedCrc(0xedb88320n, 4)],
  ["x-amz-checksum-crc32c", reflectedCrc(0x82f63b78n, 4)],
  ["x-amz-checksum-crc64nvme", reflectedCrc(0x9a6c9329ac4bc9b5n, 8)],
]);

function nativeCrc32(): Checksum {
  let crc = 0;
  return {
    update(bytes) {
      if (bytes.length > 0) crc = zlib.crc32(bytes, crc);
    },
    digest: () => Buffer.from(crc.toString(16).padStart(8, "0"), "hex"),
  };
}

/** The register is kept as two 32-bit halves, as BigInt arithmetic on each byte would be far slower. */
function reflectedCrc(polynomial: bigint, width: 4 | 8): () => Checksum {
  const highs = new Int32Array(256);
  const lows = new Int32Array(256);
  for (let byte = 0; byte < 256; byte++) {
    let entry = BigInt(byte);
    for (let bit = 0; bit < 8; bit++) entry = entry & 1n ? (entry >> 1n) ^ polynomial : entry >> 1n;
    highs[byte] = Number(entry >> 32n);
    lows[byte] = Number(entry & 0xffffffffn);
  }
  return () => {
    const register = Int32Array.of(width === 8 ? -1 : 0, -1);
    return {
      update(bytes) {
        let [high = 0, low = 0] = register;
        for (let at = 0; at < bytes.length; at++) {
          const entry = (low ^ (bytes[at] ?? 0)) & 0xff;
          low = ((low >>> 8) | (high << 24)) ^ (lows[entry] ?? 0);
          high = (high >>> 8) ^ (highs[entry] ?? 0);
        }
        register.set([high, low]);
      },
      digest() {
        const digest = Buffer.alloc(8);
        for (const [at, half] of register.entries()) digest.writeInt32BE(~half, at * 4);
        return digest.subarray(8 - width);
      },
    };
  };
}
