import { z } from 'zod';
import { invalidField, type JsonObject, TurnlogError, writeJson } from '#contracts';
import { type Message, parseMessage } from '#messages';
import { jsonRecords } from '../import/files/json-records.js';
import { sourcesAt, unreadable } from '../import/files/sources.js';
import { type History, isObject, LeftOut, optionalId, parseRecord } from '../import/formats/history.js';
import { readerOf } from '../import/read-histories.js';
import { usageError } from '../terminal/exit.js';

export interface Question {
  readonly question: string;
  /** The texts that a prompt must hold for the question to be answerable. */
  readonly facts: readonly string[];
  /** What a right reply says, or what it must respect. */
  readonly expected?: { readonly kind: 'answer' | 'preference'; readonly text: string };
  readonly category?: string;
}

/** A conversation with known facts. */
export interface Case {
  readonly id: string;
  readonly history: History;
  /** Whether other talk must follow the history, to push the fact into the past. */
  readonly needsFiller: boolean;
  readonly questions: readonly Question[];
}

const text = z.string().regex(/\S/, 'must not be blank');
const scalar = z.union([text, z.number()], { error: 'expected a text or a number' }).transform(String);
const oneOrMore = z.preprocess((value) => (value == null ? [] : [value].flat()), z.array(scalar));

const questionsSchema = z.object({
  id: optionalId,
  filler: z.boolean().default(false),
  questions: z
    .array(
      z.object({
        question: text,
        answer: scalar.nullish(),
        facts: oneOrMore,
        evidence: oneOrMore,
        category: optionalId,
      }),
      { error: 'expected a list of questions. To use a plain chat as filler, give it with --filler.' },
    )
    .min(1),
});

const preferenceSchema = z.object({ id: optionalId, topic: optionalId, preference: text, question: text });

/** A bad record is an error. If it were skipped, a threshold could be met on fewer cases than were given. */
export async function readCases(paths: readonly string[]): Promise<Case[]> {
  const cases: Case[] = [];
  for (const path of paths) {
    const before = cases.length;
    try {
      for (const source of await sourcesAt(path, new LeftOut())) {
        for await (const record of jsonRecords(source.read(), (_, list) => list === undefined)) {
          const place = `${source.name}, ${record.place}`;
          if ('problem' in record) throw usageError(`${place}: ${record.problem}`);
          cases.push(caseAt(place, record.value));
        }
      }
    } catch (error) {
      throw error instanceof TurnlogError ? error : usageError(`${path}: ${unreadable(error)}`);
    }
    if (cases.length === before) throw usageError(`${path}: holds no case.`);
  }
  return cases;
}

function caseAt(place: string, record: unknown): Case {
  try {
    if (!isObject(record))
      throw invalidField('record', 'expected an object with `questions` or a `preference`.');
    return 'preference' in record ? preferenceCase(record, place) : questionsCase(record, place);
  } catch (error) {
    throw error instanceof TurnlogError ? usageError(`${place}: ${error.message}`) : error;
  }
}

function preferenceCase(record: JsonObject, place: string): Case {
  const { id = place, topic, preference, question } = parseRecord(preferenceSchema, record);
  const said = [
    { role: 'user', content: preference },
    { role: 'assistant', content: 'Understood.' },
  ];
  return {
    id,
    history: { format: 'openai', messages: said.map((message) => ({ message })) },
    needsFiller: true,
    questions: [
      { question, facts: [preference], expected: { kind: 'preference', text: preference }, category: topic },
    ],
  };
}

function questionsCase(record: JsonObject, place: string): Case {
  const { id = place, filler, questions } = parseRecord(questionsSchema, record);
  const { format, messages = [], startedAt } = readerOf(record)?.(record, new LeftOut()) ?? {};
  if (!format || messages.length === 0)
    throw invalidField('messages', 'expected a list of messages, or `sessions`.');
  const history = { format, messages, startedAt };
  const parsed = parsedMessages(history);
  const byId = new Map(messages.map(({ sourceId }, index) => [sourceId, parsed[index]]));

  return {
    id,
    history,
    needsFiller: filler,
    questions: questions.map(({ question, answer, facts, evidence, category }, index): Question => {
      const quoted = evidence.flatMap((messageId) => {
        const passages = byId.get(messageId)?.passages ?? [];
        if (passages.length > 0) return passages.map((passage) => passage.text);
        throw invalidField(
          `questions[${index}].evidence`,
          `"${messageId}" is not the id of a message with text.`,
        );
      });
      const given = [...facts, ...quoted];
      if (given.length === 0 && answer == null) {
        throw invalidField(`questions[${index}]`, 'needs `facts`, `evidence` or an `answer` to look for.');
      }
      const expected = answer == null ? undefined : { kind: 'answer' as const, text: answer };
      return { question, facts: given.length > 0 ? given : [answer ?? ''], expected, category };
    }),
  };
}

export function parsedMessages({ format, messages }: History): Message[] {
  return messages.map(({ message }, index) => parseMessage(format, writeJson(message), ['messages', index]));
}
