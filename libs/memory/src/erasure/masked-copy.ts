import type { MaskedCopy } from '#conversation';
import type { Message } from '#messages';
import { runSteps } from '#pacing';
import type { MessageEvent } from '../core/index.js';
import { stepLength } from './scan-contents.js';

export async function copyOfMessage({ revision, data }: MessageEvent, masked: Message): Promise<MaskedCopy> {
  await runSteps(masked.counting(stepLength));
  return { of: revision, turn: data.turn, tokens: masked.tokens, content: masked.json };
}
