import { randomUUID } from 'node:crypto';
import pMap from 'p-map';
import type { ConversationHandle, Turnlog } from '#client';
import { type Format, hasErrorCode, ignoreNotFound, type SettingsPatch } from '#contracts';
import { restoreMessage } from '#messages';
import type { History } from '../import/formats/history.js';
import { sendHistory } from '../import/upload.js';
import { waitFor } from '../summaries/wait-for.js';
import { usageError } from '../terminal/exit.js';
import { note } from '../terminal/output.js';
import type { Case, Question } from './cases.js';
import type { Examiner } from './examiner.js';
import type { Filler } from './filler.js';
import { holds, normalized } from './holds.js';
import type { ModelInput } from './model.js';
import { type Score, scoreOf, type Setup, type Trial } from './scores.js';

export interface Evaluation {
  readonly cases: readonly Case[];
  readonly setups: readonly Setup[];
  readonly filler: Filler;
  readonly settings?: SettingsPatch;
  readonly examiner?: Examiner;
  readonly concurrency: number;
  readonly signal: AbortSignal;
}

/** Each case lives on the server under a random id, and only while its questions are asked. */
export async function evaluate(
  turnlog: Turnlog,
  evaluation: Evaluation,
  onProgress: (prompts: number) => void,
): Promise<Score[]> {
  const { cases, setups, filler, concurrency, signal } = evaluation;
  // Before anything is written, so that a key without the `erase` scope leaves no conversation behind.
  await erase(turnlog.conversation(`eval-${randomUUID()}`));
  const trials = new Map(setups.map((setup) => [setup, [] as Trial[]]));
  let prompts = 0;
  for (const [index, tested] of cases.entries()) {
    const conversation = turnlog.conversation(`eval-${randomUUID()}`);
    try {
      const history = tested.needsFiller ? filler.after(tested.history, index) : tested.history;
      await load(turnlog, conversation, { ...tested, history }, evaluation);
      for (const [setup, done] of trials) {
        const promptFor = promptsOf(conversation, setup, evaluation);
        const tryOne = async (question: Question): Promise<Trial> => {
          const trial = await trialOf(await promptFor(question), question, evaluation);
          onProgress(++prompts);
          return { caseId: tested.id, question, ...trial };
        };
        for (const trial of await pMap(tested.questions, tryOne, { concurrency, signal })) done.push(trial);
      }
    } finally {
      await erase(conversation).catch((error: unknown) => {
        note(`The conversation ${conversation.conversationId} could not be deleted.`);
        throw error;
      });
    }
  }
  return Array.from(trials, ([setup, done]) => scoreOf(setup, done));
}

async function erase(conversation: ConversationHandle): Promise<void> {
  await conversation.deleteConversation().catch(ignoreNotFound);
}

async function load(
  turnlog: Turnlog,
  conversation: ConversationHandle,
  { id, history }: { id: string; history: History },
  { settings, signal }: Evaluation,
): Promise<void> {
  signal.throwIfAborted();
  if (settings) await conversation.putConversation({ settings });
  const outcome = await sendHistory(turnlog, { ...history, conversationId: conversation.conversationId });
  if ('reason' in outcome) throw usageError(`${id}: ${outcome.reason}`);
  const { done } = await waitFor((options) => conversation.compact({ wait: true }, { ...options, signal }));
  if (done) return;
  const [failure] = (await conversation.getConversation()).failures;
  throw new Error(
    `${id}: its summaries or vectors could not be made. ${failure?.detail ?? "See the server's log."}`,
  );
}

interface Prompt extends ModelInput {
  readonly tokens: number;
  /** All its text, normalized. */
  readonly text: string;
}

/** Without a query the prompt does not depend on the question, so it is built once. */
function promptsOf(
  conversation: ConversationHandle,
  { strategy, budget, query }: Setup,
  { examiner, signal }: Evaluation,
): (question: Question) => Promise<Prompt | undefined> {
  const format = examiner?.model.provider ?? 'openai';
  const build = async (words?: string): Promise<Prompt | undefined> => {
    try {
      const request = { budget, strategy, query: words, format, record: false };
      const { messages, tokens, ...rest } = await conversation.buildContext(request, { signal });
      const system = 'system' in rest ? rest.system : undefined;
      return { messages, system, tokens, text: textOf({ messages, system }, format) };
    } catch (error) {
      if (hasErrorCode(error, 'budget_too_small')) return undefined;
      throw error;
    }
  };
  let unqueried: Promise<Prompt | undefined> | undefined;
  return ({ question }) => (query ? build(question) : (unqueried ??= build()));
}

function textOf({ messages, system }: ModelInput, format: Format): string {
  const all = system ? [{ role: 'system', content: system }, ...messages] : messages;
  const passages = all.flatMap((message) => restoreMessage(format, JSON.stringify(message)).passages);
  return normalized(passages.map(({ text }) => text).join('\n'));
}

async function trialOf(
  prompt: Prompt | undefined,
  question: Question,
  { examiner, signal }: Evaluation,
): Promise<Omit<Trial, 'caseId' | 'question'>> {
  if (!prompt) {
    return {
      missing: question.facts,
      graded: examiner && question.expected && { reply: '', isRight: false },
    };
  }
  return {
    missing: question.facts.filter((fact) => !holds(prompt.text, fact)),
    tokens: prompt.tokens,
    graded: await examiner?.examine(prompt, question, signal),
  };
}
