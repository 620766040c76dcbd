import { createHash } from 'node:crypto';
import { JsonText, TurnlogError } from '#contracts';
import { convertMessages, type Message, restoreMessage } from '#messages';
import { sourcesAt, unreadable } from '../../import/files/sources.js';
import { type History, type HistoryMessage, LeftOut } from '../../import/formats/history.js';
import { readHistories } from '../../import/read-histories.js';
import { usageError } from '../../terminal/exit.js';
import { type Case, parsedMessages } from './case.js';
import { sessionsOf } from './sessions.js';

export type Turn = readonly Message[];

/** Enough for many different stretches, and a bound on memory whatever the files hold. */
const defaultMaxTurns = 20_000;

/** How many conversations of a user come between a fact and its question. */
export const laterConversations = 10;

/** Unrelated talk to put around a fact. Each pool is one kind of talk, and a case draws on one pool. */
export class Filler {
  constructor(
    private readonly pools: readonly (readonly Turn[])[],
    /** Replaces each case's own `turnsAfter`. */
    private readonly turnsAfter?: number,
  ) {}

  /** By a hash, since taking the pools in turn would give every third case of a sample the same one. */
  poolOf(caseIndex: number): number {
    return createHash('sha256').update(String(caseIndex)).digest().readUInt32BE() % this.pools.length;
  }

  /** The case's history with its filler. */
  around(tested: Case): History {
    const { history } = tested;
    const { before, after } = this.sliceOf(tested);
    return {
      ...history,
      messages: [...messagesOf(before, history), ...history.messages, ...messagesOf(after, history)],
    };
  }

  /** The case's sessions as conversations. The filler that would follow them makes ten more. */
  conversationsAround(tested: Case): History[] {
    const { format } = tested.history;
    const { before, after } = this.sliceOf(tested);
    const own = sessionsOf(tested).map((session, index) =>
      index > 0 ? session : { ...session, messages: [...messagesOf(before, session), ...session.messages] },
    );
    const border = (index: number): number => Math.floor((after.length * index) / laterConversations);
    const later = Array.from({ length: laterConversations }, (_, index) =>
      after.slice(border(index), border(index + 1)),
    )
      .filter((turns) => turns.length > 0)
      .map((turns) => ({ format, messages: messagesOf(turns, tested.history) }));
    return [...own, ...later];
  }

  /** Each case gets its own slice, and the same one on every run. */
  private sliceOf({ filler, index: caseIndex }: Case): { before: Turn[]; after: Turn[] } {
    if (!filler) return { before: [], after: [] };
    const { turnsBefore } = filler;
    const length = turnsBefore + (this.turnsAfter ?? filler.turnsAfter);
    const turns = this.pools[this.poolOf(caseIndex)] ?? [];
    const start = caseIndex * (length + 1);
    const slice = Array.from({ length }, (_, index) => turns[(start + index) % turns.length] ?? []);
    return { before: slice.slice(0, turnsBefore), after: slice.slice(turnsBefore) };
  }
}

function messagesOf(turns: readonly Turn[], { format }: History): HistoryMessage[] {
  return convertMessages(turns.flat(), format)
    .flat()
    .map((json) => ({ message: new JsonText(json) }));
}

/** The turns of any files that can be imported, without their instructions. */
export async function readFiller(paths: readonly string[], maxTurns = defaultMaxTurns): Promise<Turn[]> {
  const turns: Turn[] = [];
  for (const path of paths) {
    const full = turns.length + maxTurns / paths.length;
    const before = turns.length;
    try {
      for await (const history of historiesAt(path)) {
        for (const turn of turnsOf(history)) turns.push(turn);
        if (turns.length >= full) break;
      }
    } catch (error) {
      throw usageError(`${path}: ${error instanceof TurnlogError ? error.message : unreadable(error)}`);
    }
    if (turns.length === before) throw usageError(`${path}: holds no turn to use as filler.`);
  }
  return turns;
}

async function* historiesAt(path: string): AsyncGenerator<History> {
  const leftOut = new LeftOut();
  for (const source of await sourcesAt(path, leftOut)) {
    for await (const result of readHistories(source.read(), leftOut)) {
      if ('problem' in result) throw usageError(`${result.place}: ${result.problem}`);
      yield result.history;
    }
  }
}

function turnsOf(history: History): Turn[] {
  const turns: Message[][] = [];
  for (const message of parsedMessages(history)) {
    if (message.role === 'user') turns.push([]);
    if (message.role !== 'system') turns.at(-1)?.push(message);
  }
  return turns;
}

const subjects = [
  'tides',
  'glaciers',
  'sourdough',
  'telescopes',
  'canals',
  'beehives',
  'lighthouses',
  'volcanoes',
  'windmills',
  'coral reefs',
  'printing presses',
];
const aspects = ['history', 'chemistry', 'economics', 'upkeep', 'measurement', 'vocabulary', 'future'];
const sources = ['a survey', 'a field diary', 'a museum catalogue', 'a lecture', 'an old map'];

/** Small talk that states no rule and no preference. */
export function smallTalk(): Turn[] {
  return Array.from({ length: subjects.length * aspects.length * sources.length }, (_, index) => {
    const [subject, aspect, source] = [subjects, aspects, sources].map((list) => list[index % list.length]);
    const reply =
      `Much of what is known about the ${aspect} of ${subject} goes back to ${source} from ${1700 + (index % 290)}. ` +
      `It describes ${12 + (index % 83)} examples, and later writers compared them region by region.`;
    return [
      {
        role: 'user',
        content: `What is known about the ${aspect} of ${subject}, and where does it come from?`,
      },
      { role: 'assistant', content: reply },
    ].map((message) => restoreMessage('openai', JSON.stringify(message)));
  });
}
