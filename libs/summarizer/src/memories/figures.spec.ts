import { existsSync } from 'node:fs';
import { beforeAll, describe, expect, it } from 'vitest';
import { countTokens } from '#messages';
import { junk, lastingFacts, readMessages } from '../testing/memory-labels.js';
import { sampleOfMemories, userTextsOf } from '../testing/memory-sample.js';
import { longMemEval, passingPreferences } from '../testing/shared-data.js';
import { findMemories } from './find-memories.js';
import { MemoryLinks } from './memory-links.js';

const runMs = 10 * 60 * 1000;
const block = { tokens: 900, lineTokens: 4, otherConversations: 10 };
/** A prime, so that stepping by it visits the sessions in a scattered order. */
const stride = 7919;

const memoriesIn = (text: string) =>
  findMemories(text).map((memory) => ({ ...memory, text: text.slice(memory.start, memory.end) }));

/** The worthiest memories of the texts that fit the block. */
function blockOf(texts: readonly string[]): string[] {
  const kept: string[] = [];
  let room = block.tokens;
  for (const { text } of texts.flatMap(memoriesIn).sort((a, b) => b.worth - a.worth)) {
    const tokens = countTokens(text) + block.lineTokens;
    if (tokens > room) continue;
    room -= tokens;
    kept.push(text);
  }
  return kept;
}

const isWanted = Boolean(process.env['TURNLOG_FIGURES']) && existsSync('../shared/data');

describe.runIf(isWanted)('the figures of found memories', { timeout: runMs }, () => {
  let questions: ReturnType<typeof longMemEval>;
  beforeAll(() => void (questions = longMemEval()), runMs);

  it('has 16.5% junk in a sample of 200', () => {
    const sample = sampleOfMemories(questions, 200, readMessages);
    const unlabelled = sample.filter(({ position }) => !junk.has(position) && !lastingFacts.has(position));
    expect(unlabelled, 'Label these in memory-labels.ts').toEqual([]);
    const junkCount = sample.filter(({ position }) => junk.has(position)).length;
    console.log(`junk: ${junkCount} of ${sample.length}`);
    expect(junkCount / sample.length).toBeLessThanOrEqual(0.165);
  });

  it.each([
    ['tuning', 0],
    ['held-out', 1],
  ])('keeps a preference said in passing, in the %s half', (half, parity) => {
    const sessions = questions.flatMap((question) => question.sessions);
    const chats = passingPreferences().filter((_, index) => index % 2 === parity);
    const kept = chats.filter(({ said, messages }, chat) => {
      const others = Array.from({ length: block.otherConversations }, (_, other) => {
        const step = (chat * 2 + parity) * block.otherConversations + other;
        return userTextsOf(sessions[(step * stride) % sessions.length]!.messages);
      });
      // Last, so that it loses every tie.
      return blockOf([...others.flat(), ...userTextsOf(messages)]).some((text) => text.includes(said));
    });
    console.log(`passing preferences, ${half}: ${kept.length} of ${chats.length}`);
    expect(kept.length / chats.length).toBeGreaterThanOrEqual(0.93);
  });

  it('links the old value of a knowledge update to the new one', () => {
    const counts = { old: 0, linked: 0, memories: 0, updates: 0 };
    for (const { sessions } of questions.filter(({ type }) => type === 'knowledge-update')) {
      const ordered = sessions.toSorted((a, b) => Date.parse(a.sentAt) - Date.parse(b.sentAt));
      const withEvidence = ordered.filter(({ evidence }) => evidence.length > 0);
      const memories = ordered.flatMap((session) =>
        session.messages.flatMap(({ role, content }, index) => {
          const evidenceOf = session.evidence.includes(index) ? session : undefined;
          return role === 'user' ? memoriesIn(content).map((memory) => ({ ...memory, evidenceOf })) : [];
        }),
      );
      const links = new MemoryLinks(memories);
      const reached = new Set(memories.filter(({ evidenceOf }) => evidenceOf === withEvidence[0]));
      for (const memory of reached) links.of(memory).updates.forEach((update) => reached.add(update));
      counts.old += Number(reached.size > 0);
      counts.linked += Number([...reached].some(({ evidenceOf }) => evidenceOf === withEvidence.at(-1)));
      counts.memories += memories.length;
      counts.updates += memories.reduce((sum, memory) => sum + links.of(memory).updates.length, 0);
    }
    console.log('knowledge updates:', counts);
    expect(counts.linked / counts.old).toBeGreaterThanOrEqual(0.95);
    expect(counts.updates / counts.memories).toBeLessThan(1);
  });
});
