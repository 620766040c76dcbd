import { createCipheriv, createDecipheriv } from 'node:crypto';

const cipher = 'aes-256-gcm';
const tagBytes = 16;
export const keyBytes = 32;
export const nonceBytes = 12;

/** The nonce, the ciphertext and the tag. */
export function seal(plain: Buffer, key: Buffer, nonce: Buffer): Buffer {
  const sealing = createCipheriv(cipher, key, nonce);
  return Buffer.concat([nonce, sealing.update(plain), sealing.final(), sealing.getAuthTag()]);
}

/** Opens the bytes with whichever of the keys sealed them. */
export function unseal(
  sealed: Buffer,
  keys: readonly Buffer[] = [],
): { plain: Buffer; key: Buffer } | undefined {
  for (const key of keys) {
    try {
      const opening = createDecipheriv(cipher, key, sealed.subarray(0, nonceBytes), {
        authTagLength: tagBytes,
      });
      opening.setAuthTag(sealed.subarray(-tagBytes));
      const plain = opening.update(sealed.subarray(nonceBytes, -tagBytes));
      opening.final();
      return { plain, key };
    } catch {
      // It is the key of a writer that lost the race for this revision, or the bytes were changed.
    }
  }
  return undefined;
}
