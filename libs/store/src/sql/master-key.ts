import { createCipheriv, createDecipheriv, hkdfSync } from 'node:crypto';
import { StoreRefused } from '../ports/errors.js';

const blockBytes = 16;
const minMasterKeyLength = 32;

/** How keys are held at rest. A wrapped key is as long as the key. */
export interface KeyWrap {
  /** Tells one master key from another without revealing it. Empty where there is none. */
  readonly fingerprint: string;
  wrap(key: Buffer): Buffer;
  unwrap(wrapped: Buffer): Buffer;
}

const noWrap: KeyWrap = { fingerprint: '', wrap: (key) => key, unwrap: (key) => key };

/**
 * Keys are uniformly random, so the bare block cipher hides them completely, with no nonce to store. They
 * need no tag either: a key that was tampered with fails the tag of the event that it opens.
 */
export function keyWrapOf(masterKey: string | undefined): KeyWrap {
  if (masterKey === undefined) return noWrap;
  if (masterKey.length < minMasterKeyLength) {
    throw new StoreRefused(
      `The master key needs at least ${minMasterKeyLength} characters. Make one with: openssl rand -base64 32`,
    );
  }
  const derive = (use: string): Buffer => Buffer.from(hkdfSync('sha256', masterKey, 'turnlog', use, 32));
  const cipher = createCipheriv('aes-256-ecb', derive('wrap'), null).setAutoPadding(false);
  const decipher = createDecipheriv('aes-256-ecb', derive('wrap'), null).setAutoPadding(false);
  return {
    fingerprint: derive('fingerprint').toString('hex'),
    wrap: (key) => cipher.update(wholeBlocks(key)),
    unwrap: (wrapped) => decipher.update(wholeBlocks(wrapped)),
  };
}

/** The ciphers serve every key, so a part of a block left in one would garble all keys after it. */
function wholeBlocks(key: Buffer): Buffer {
  if (key.length % blockBytes !== 0) throw new RangeError(`A key cannot be ${key.length} bytes long.`);
  return key;
}
