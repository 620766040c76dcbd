import { redactionMark } from '#contracts';
import {
  isStanding,
  isValid,
  type MemoryEvent,
  type NotedMemory,
  rangeAfterMasking,
  readableMessages,
  type StatementRef,
  summaryContentSchema,
} from '#conversation';
import { countTokens } from '#messages';
import { rateMemory } from '#summarizer';
import { type Conversation, inBatches, textSchemas } from '../../core/index.js';
import { asserted, isGutted, mayHoldOwnWords, quoted, rangeOfQuote, type Statement } from './statement.js';

const paraphraseLabelTokens = 8;

/** What a model noted of a statement. */
export interface Note extends Omit<NotedMemory, 'quote' | 'turn'> {
  /** The summary revision that holds it, and its place there. */
  readonly at: readonly [revision: number, index: number];
  /** What its paraphrase adds to a line. */
  readonly tokens: number;
}

/** A statement that somebody has called a memory: a model with a `note`, or a caller with a `decision`. */
export interface NamedStatement extends Statement {
  readonly note?: Note;
  readonly decision?: { readonly recordedAt: number; readonly supersedes?: readonly StatementRef[] };
}

/** By the event that names them. */
export type NamedStatements = ReadonlyMap<number, readonly NamedStatement[]>;

/** Those of a conversation's marks and valid summaries, or of a user's log. It reads only what `known` lacks. */
export async function namedStatementsIn(
  conversation: Conversation,
  known?: NamedStatements,
): Promise<NamedStatements> {
  const { memoryEvents, summaries } = conversation.state;
  const readers = new Map<number, () => Promise<NamedStatement[]>>();
  for (const event of memoryEvents.ascending())
    readers.set(event.revision, () => decidedIn(conversation, event));
  for (const summary of summaries.all()) {
    const { hasMemories, revision } = summary.current;
    if (hasMemories && isValid(summary)) readers.set(revision, () => notedIn(conversation, revision));
  }
  const named = new Map(Array.from(readers.keys(), (revision) => [revision, known?.get(revision) ?? []]));
  const unread = [...readers].filter(([revision]) => !known?.has(revision));
  await inBatches(unread, async ([revision, read]) => named.set(revision, await read()));
  return named;
}

async function decidedIn({ state, contents }: Conversation, event: MemoryEvent): Promise<NamedStatement[]> {
  if (event.type === 'MemoryForgotten') return [];
  const decision = { recordedAt: event.recordedAt, supersedes: event.data.supersedes };
  if (event.type === 'MemoryMarked') {
    const { turn, of: revision } = event.data;
    const content = isStanding(state, turn, revision) ? await contents.readOne(revision) : undefined;
    const range = content && rangeAfterMasking(content.asMessage.message.cleanText, event.data);
    if (!range) return [];
    const statement = quoted(
      { turn, revision, holder: content.holder.revision },
      content.asMessage.message,
      range,
    );
    return content.isMasked && isGutted(statement.text) ? [] : [{ ...statement, decision }];
  }
  const content = await contents.readOne(event.revision);
  const text = content?.as(textSchemas.memory).text ?? '';
  if (!content || (content.isMasked && !/[\p{L}\p{N}]/u.test(text.replaceAll(redactionMark, '')))) return [];
  return [
    { ...asserted({ revision: event.revision, holder: content.holder.revision, turn: 0 }, text), decision },
  ];
}

/** Each quote is looked up again, so that nothing becomes a memory on a summary's word alone. */
async function notedIn({ state, contents }: Conversation, summary: number): Promise<NamedStatement[]> {
  const { memories = [] } = (await contents.readOne(summary))?.as(summaryContentSchema) ?? {};
  const statements: NamedStatement[] = [];
  for (const [index, { quote, turn, ...noted }] of memories.entries()) {
    const said = state.transcript.get(turn);
    const fromUser = said ? readableMessages(said).filter(mayHoldOwnWords) : [];
    for (const content of (await contents.read(fromUser.map(({ revision }) => revision))).values()) {
      const { message } = content.asMessage;
      const range = rangeOfQuote(message, quote);
      if (!range) continue;
      const source = { revision: content.event.revision, holder: content.holder.revision, turn };
      const tokens =
        noted.paraphrase === undefined ? 0 : paraphraseLabelTokens + countTokens(noted.paraphrase);
      statements.push({
        ...quoted(source, message, range, rateMemory(quote, 'model')),
        note: { ...noted, at: [summary, index], tokens },
      });
      break;
    }
  }
  return statements;
}
