import { assemblePrompt, planPrompt, type PromptContent } from '#context';
import { defaultSettings } from '#contracts';
import {
  appendMessages,
  describeJob,
  dueSummaries,
  evolve,
  initialState,
  type Proposed,
  publishJob,
  type SummaryContent,
  type SummaryTarget,
} from '#conversation';
import { type Message, parseMessage } from '#messages';
import { extractive, passagesOf, taskOf, type Turn, unaborted } from './tree.js';

const messages = new WeakMap<Turn[number], Message>();
/** Runs that differ in one turn share all other summaries. */
const summaries = new Map<string, SummaryContent>();

function messageOf(sent: Turn[number]): Message {
  const call = { id: 'call', type: 'function', function: { name: 'look_up', arguments: '{}' } };
  const json = {
    role: sent.role,
    content: sent.text,
    ...(sent.role === 'tool' && { tool_call_id: call.id }),
    ...(sent.calls && { tool_calls: [call] }),
  };
  if (!messages.has(sent)) messages.set(sent, parseMessage('openai', JSON.stringify(json), []));
  return messages.get(sent)!;
}

/** The text of the `hybrid` prompt after these turns, with the default settings and all due summaries made. */
export async function promptAfter(turns: readonly Turn[], budget: number): Promise<string> {
  const state = initialState();
  const contents = new Map<number, PromptContent>();
  const ranges = new Map<number, Extract<PromptContent, { kind: 'summary' }>>();
  const record = (event: Proposed): number => {
    evolve(state, { ...event, revision: state.head.revision + 1, recordedAt: 0, actor: 'test' });
    return state.head.revision;
  };

  for (const message of turns.flat().map(messageOf)) {
    appendMessages(state, { messages: [{ message, path: [] }] }).forEach(record);
    const { turn, messages: entries } = state.transcript.get(state.head.latestTurn)!;
    contents.set(state.head.revision, { kind: 'message', turn, entry: entries.at(-1)!, message });
  }

  const publish = async (target: SummaryTarget): Promise<void> => {
    const { firstTurn, lastTurn, inputIds } = target;
    const inputs = inputIds.map((id) => ranges.get(id)!);
    const covered = turns.slice(firstTurn - 1, lastTurn);
    const passages = inputs.length > 0 ? [] : passagesOf(covered, firstTurn);
    const task = taskOf(covered, { passages, inputs });
    const key = JSON.stringify([passages, inputs.map(({ content }) => content)]);
    const content = summaries.get(key) ?? (await extractive.summarize(task, unaborted)).content;
    summaries.set(key, content);
    const authored = { content, author: 'summarizer', summarizerVersion: extractive.version } as const;
    const summaryId = record(publishJob(state, describeJob(state, target), authored)[0]!);
    const summary = { kind: 'summary', summaryId, summaryRevision: 1, firstTurn, lastTurn, content } as const;
    contents.set(summaryId, summary);
    ranges.set(summaryId, summary);
  };
  for (;;) {
    const [target] = dueSummaries(state, defaultSettings);
    if (!target) break;
    await publish(target);
  }

  const options = {
    budget,
    strategy: 'hybrid',
    keepTurns: defaultSettings.keepTurns,
    format: 'openai',
  } as const;
  const { rendered } = assemblePrompt(planPrompt(state, options, {}), contents);
  return rendered.messages.map((message) => JSON.parse(message).content ?? '').join('\n');
}
