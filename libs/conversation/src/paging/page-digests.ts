/** Ends a packed page that has digests. A page that an earlier release packed has none. */
const marker = Buffer.from('digests1');
const digestBytes = 4;

/** Pages keep 32 bits of each digest. The caller compares the whole digest of each row that it finds. */
export function shortDigest(digest: number): number {
  return digest >>> 0;
}

/**
 * What follows a page's compressed rows: its digests in ascending order, their number and the marker. Inflating
 * stops at the end of the rows, so a reader that knows nothing of digests still reads the page.
 */
export function packDigests(digests: ReadonlySet<number>): Buffer {
  const packed = Buffer.alloc(digestBytes * (digests.size + 1));
  Uint32Array.from(digests)
    .sort()
    .forEach((digest, index) => packed.writeUInt32LE(digest, digestBytes * index));
  packed.writeUInt32LE(digests.size, digestBytes * digests.size);
  return Buffer.concat([packed, marker]);
}

/** The digests of a packed page, binary-searched in its bytes. Undefined for a page without them. */
export function packedDigests(page: Buffer): Pick<ReadonlySet<number>, 'has'> | undefined {
  if (!page.subarray(-marker.length).equals(marker)) return undefined;
  const end = page.length - marker.length - digestBytes;
  const count = page.readUInt32LE(end);
  const start = end - digestBytes * count;
  return {
    has(digest) {
      for (let low = 0, high = count; low < high;) {
        const middle = (low + high) >>> 1;
        const found = page.readUInt32LE(start + digestBytes * middle);
        if (found === digest) return true;
        if (found < digest) low = middle + 1;
        else high = middle;
      }
      return false;
    },
  };
}
