import { JsonText, TurnlogError } from '#contracts';
import { convertMessages, type Message, restoreMessage } from '#messages';
import { sourcesAt, unreadable } from '../import/files/sources.js';
import { type History, LeftOut } from '../import/formats/history.js';
import { readHistories } from '../import/read-histories.js';
import { usageError } from '../terminal/exit.js';
import { parsedMessages } from './cases.js';

type Turn = readonly Message[];

/** Enough for many different stretches, and a bound on memory whatever the files hold. */
const maxTurns = 20_000;

/** Unrelated talk to put after a fact. */
export class Filler {
  constructor(
    private readonly turns: readonly Turn[],
    private readonly length: number,
  ) {}

  /** Each case gets its own slice, and the same one on every run. */
  after(history: History, caseIndex: number): History {
    const { turns, length } = this;
    const start = caseIndex * (length + 1);
    const slice = Array.from({ length }, (_, index) => turns[(start + index) % turns.length] ?? []);
    const added = convertMessages(slice.flat(), history.format).flat();
    return {
      ...history,
      messages: [...history.messages, ...added.map((json) => ({ message: new JsonText(json) }))],
    };
  }
}

/** The turns of any files that can be imported, without their instructions. */
export async function readFiller(paths: readonly string[]): Promise<Turn[]> {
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
