import { z } from 'zod';
import { invalidField, type JsonObject } from '#contracts';
import type { Message } from '#messages';
import { type History, LeftOut } from '../../import/formats/history.js';
import {
  isObject,
  listOf,
  optionalId,
  optionalTime,
  parseRecord,
} from '../../import/formats/record-fields.js';
import { readSessions } from '../../import/formats/sessions.js';
import { readerOf } from '../../import/read-histories.js';
import { holds, holdsWhole, normalized } from '../prompts/holds.js';
import { type Case, type FillerLength, parsedMessages, type Question } from './case.js';

type ParsedCase = Omit<Case, 'index'>;

const afterFact: FillerLength = { turnsBefore: 0, turnsAfter: 300 };
/** A rule is stated in turn 5 of 1,000. The opening request of a chat is kept more readily, so it would prove less. */
const aroundRule: FillerLength = { turnsBefore: 4, turnsAfter: 995 };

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
        askedAt: optionalTime,
      }),
      { error: 'expected a list of questions.' },
    )
    .min(1),
});

const longMemEvalSchema = z.object({
  id: optionalId,
  type: optionalId,
  question: text,
  askedAt: optionalTime,
  answer: scalar.nullish(),
  sessions: z.array(z.object({ messages: z.array(z.unknown()), evidence: listOf(z.int().min(0)) })),
});

const preferenceSchema = z.object({
  id: optionalId,
  topic: optionalId,
  preference: text,
  said: text.nullish(),
  question: text,
});

const ruleSchema = z.object({ id: optionalId, topic: optionalId, rule: text, question: text.nullish() });

/** By the field that marks it, in the order in which they are tried. */
const parsers = {
  preference: preferenceCase,
  questions: questionsCase,
  question: longMemEvalCase,
  rule: ruleCase,
};

function parserOf(record: unknown): ((record: JsonObject, place: string) => ParsedCase) | undefined {
  return isObject(record) ? Object.entries(parsers).find(([field]) => field in record)?.[1] : undefined;
}

/** Whether a record says what to look for, as a plain conversation does not. */
export function isCase(record: unknown): boolean {
  return parserOf(record) !== undefined;
}

/** Throws `invalid_request`, naming the bad field. `place` is the id of a case that has none. */
export function parseCase(record: unknown, place: string): ParsedCase {
  const parse = parserOf(record);
  if (parse) return parse(record as JsonObject, place);
  throw invalidField(
    'record',
    'expected `questions`, a `preference` or a `rule`, as the first record has. ' +
      'Put plain chats in a file of their own, to replay them or to give them with --filler.',
  );
}

function ruleCase(record: JsonObject, place: string): ParsedCase {
  const { id = place, topic, rule, question } = parseRecord(ruleSchema, record);
  const asked = question == null ? { question: rule, isAsked: false } : askedAbout(rule, question);
  return {
    id,
    history: stated(rule),
    filler: aroundRule,
    questions: [{ ...asked, facts: [rule], evidence: [], category: topic }],
  };
}

function preferenceCase(record: JsonObject, place: string): ParsedCase {
  const { id = place, topic, preference, said, question } = parseRecord(preferenceSchema, record);
  const history = said == null ? stated(preference) : historyOf(record);
  const fact = said ?? preference;
  if (!parsedMessages(history).some(({ spokenText }) => holds(normalized(spokenText), fact)))
    throw invalidField('said', 'is in none of the messages.');
  return {
    id,
    history,
    sessionLengths: said == null ? undefined : sessionLengthsOf(record),
    filler: afterFact,
    questions: [{ ...askedAbout(preference, question), facts: [fact], evidence: [], category: topic }],
  };
}

function askedAbout(wish: string, question: string): Pick<Question, 'question' | 'isAsked' | 'expected'> {
  return { question, isAsked: true, expected: { kind: 'preference', text: wish } };
}

function stated(statement: string): History {
  const messages = [
    { role: 'user', content: statement },
    { role: 'assistant', content: 'Understood.' },
  ];
  return { format: 'openai', messages: messages.map((message) => ({ message })) };
}

function questionsCase(record: JsonObject, place: string): ParsedCase {
  const { id = place, filler, questions } = parseRecord(questionsSchema, record);
  const history = historyOf(record);
  const parsed = parsedMessages(history);
  const byId = new Map(history.messages.map(({ sourceId }, index) => [sourceId, parsed[index]]));
  return {
    id,
    history,
    sessionLengths: sessionLengthsOf(record),
    filler: filler ? afterFact : undefined,
    questions: questions.map((question, index) => {
      const evidence = question.evidence.map((messageId) => {
        const message = byId.get(messageId);
        if (message?.passages.length) return message;
        throw invalidField(
          `questions[${index}].evidence`,
          `"${messageId}" is not the id of a message with text.`,
        );
      });
      if (question.facts.length + evidence.length === 0 && question.answer == null)
        throw invalidField(`questions[${index}]`, 'needs `facts`, `evidence` or an `answer` to look for.');
      return questionOf(question, evidence);
    }),
  };
}

function longMemEvalCase(record: JsonObject, place: string): ParsedCase {
  if (!('sessions' in record)) {
    throw invalidField(
      'question',
      'goes with `sessions`, a `preference` or a `rule`. With `messages`, write `questions`.',
    );
  }
  const { id = place, type, question, askedAt, answer, sessions } = parseRecord(longMemEvalSchema, record);
  const history = historyOf(record);
  const parsed = parsedMessages(history);
  const evidence: Message[] = [];
  // A `system` field puts a message ahead of the sessions.
  let start = parsed.length - sessions.reduce((sum, { messages }) => sum + messages.length, 0);
  for (const [index, session] of sessions.entries()) {
    for (const position of session.evidence) {
      const message = position < session.messages.length ? parsed[start + position] : undefined;
      if (!message?.passages.length) {
        throw invalidField(
          `sessions[${index}].evidence`,
          `${position} is not the position of a message with text, counted from 0.`,
        );
      }
      evidence.push(message);
    }
    start += session.messages.length;
  }
  if (evidence.length === 0 && answer == null)
    throw invalidField('sessions', 'needs `evidence` in a session, or an `answer` to look for.');
  return {
    id,
    history,
    sessionLengths: sessionLengthsOf(record),
    questions: [questionOf({ question, askedAt, answer, facts: [], category: type }, evidence)],
  };
}

function questionOf(
  given: Pick<Question, 'question' | 'askedAt' | 'facts' | 'category'> & { answer?: string | null },
  messages: readonly Message[],
): Question {
  const { question, askedAt, answer, facts, category } = given;
  const evidence = messages.flatMap(({ passages }) => passages.map((passage) => passage.text));
  const isAboutAssistant = messages.some(({ role }) => role === 'assistant');
  const asked = { question, isAsked: true, askedAt, facts, evidence, isAboutAssistant, category };
  if (answer == null) return asked;
  return {
    ...asked,
    facts: facts.length + evidence.length > 0 ? facts : [answer],
    verbatimAnswer: evidence.some((said) => holdsWhole(normalized(said), answer)) ? answer : undefined,
    expected: { kind: 'answer', text: answer },
  };
}

/** Call it after `historyOf`, which has checked the sessions. */
function sessionLengthsOf(record: JsonObject): number[] | undefined {
  if (readerOf(record) !== readSessions) return undefined;
  return (record.sessions as { messages: unknown[] }[]).map(({ messages }) => messages.length);
}

function historyOf(record: JsonObject): History {
  const { format, messages = [], startedAt } = readerOf(record)?.(record, new LeftOut()) ?? {};
  if (!format || messages.length === 0)
    throw invalidField('messages', 'expected a list of messages, or `sessions`.');
  return { format, messages, startedAt };
}
