import { TurnlogError } from '#contracts';
import { type JsonRecord, jsonRecords } from '../../import/files/json-records.js';
import { type Source, sourcesAt, unreadable } from '../../import/files/sources.js';
import { LeftOut } from '../../import/formats/history.js';
import { historiesIn, isRecord } from '../../import/read-histories.js';
import { usageError } from '../../terminal/exit.js';
import { type Case, parsedMessages } from './case.js';
import { isCase, parseCase } from './parse-case.js';

/** A bad record is an error. If it were skipped, a threshold could be met on fewer cases than were given. */
export async function readCases(paths: readonly string[], limit = Infinity): Promise<Case[]> {
  const cases: Case[] = [];
  for (const path of paths) {
    const before = cases.length;
    try {
      for (const source of await sourcesAt(path, new LeftOut())) {
        for await (const found of casesIn(source)) {
          cases.push({ ...found, index: cases.length });
          if (cases.length === limit) return cases;
        }
      }
    } catch (error) {
      throw error instanceof TurnlogError ? error : usageError(`${path}: ${unreadable(error)}`);
    }
    if (cases.length === before) throw usageError(`${path}: holds no case.`);
  }
  return cases;
}

/**
 * A file holds cases or plain conversations, and never both. Otherwise a case whose `questions` is misspelled would
 * pass for a conversation, and be left out of the score.
 */
async function* casesIn(source: Source): AsyncGenerator<Omit<Case, 'index'>> {
  const records = jsonRecords(source.read(), (element, list) =>
    list === undefined && isCase(element) ? true : isRecord(element, list),
  );
  const placeOf = ({ place }: { place: string }): string => `${source.name}, ${place}`;
  const first = await records.next();
  if (first.done) return;
  const holdsCases = 'value' in first.value && isCase(first.value.value);

  async function* checked(head: JsonRecord): AsyncGenerator<{ place: string; value: unknown }> {
    for await (const record of startingWith(head, records)) {
      if ('problem' in record) throw usageError(`${placeOf(record)}: ${record.problem}`);
      if (!holdsCases && isCase(record.value)) {
        throw usageError(
          `${placeOf(record)}: is a case, but the first record has no \`questions\`, \`preference\` or \`rule\`. ` +
            'Put plain chats in a file of their own, to replay them or to give them with --filler.',
        );
      }
      yield record;
    }
  }

  if (holdsCases) {
    for await (const record of checked(first.value))
      yield at(placeOf(record), () => parseCase(record.value, placeOf(record)));
    return;
  }
  for await (const result of historiesIn(checked(first.value), new LeftOut())) {
    if ('problem' in result) throw usageError(`${placeOf(result)}: ${result.problem}`);
    const { conversationId, format, messages, startedAt } = result.history;
    const history = { format, messages, startedAt };
    at(placeOf(result), () => parsedMessages(history));
    if (messages.length > 0) yield { id: conversationId, history, questions: [] };
  }
}

async function* startingWith<Item>(first: Item, rest: AsyncGenerator<Item>): AsyncGenerator<Item> {
  try {
    yield first;
    yield* rest;
  } finally {
    await rest.return(undefined);
  }
}

/** Puts the place of a record into the message of its error. */
function at<Result>(place: string, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    throw error instanceof TurnlogError ? usageError(`${place}: ${error.message}`) : error;
  }
}
