import { TurnlogError } from '#contracts';
import { type IsRecord, type JsonRecord, jsonRecords } from '../../import/files/json-records.js';
import { type Source, sourcesAt, unreadable } from '../../import/files/sources.js';
import { LeftOut } from '../../import/formats/history.js';
import { historiesIn, isRecord } from '../../import/read-histories.js';
import { usageError } from '../../terminal/exit.js';
import { type Case, parsedMessages } from './case.js';
import { isCase, parseCase } from './parse-case.js';
import { peek } from './peek.js';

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
  const { first, bytes } = await peek(source.read(), (start) => jsonRecords(start, isTopLevel));
  const placeOf = ({ place }: { place: string }): string => `${source.name}, ${place}`;

  if (first && 'value' in first && isCase(first.value)) {
    for await (const record of jsonRecords(bytes, isTopLevel)) {
      if ('problem' in record) throw usageError(`${placeOf(record)}: ${record.problem}`);
      yield at(placeOf(record), () => parseCase(record.value, placeOf(record)));
    }
    return;
  }
  for await (const result of historiesIn(refusingCases(jsonRecords(bytes, isRecord)), new LeftOut())) {
    if ('problem' in result) throw usageError(`${placeOf(result)}: ${result.problem}`);
    const { conversationId, format, messages, startedAt } = result.history;
    const history = { format, messages, startedAt };
    at(placeOf(result), () => parsedMessages(history));
    if (messages.length > 0) yield { id: conversationId, history, questions: [] };
  }
}

/** A case is read whole. The importer would take its sessions for conversations, if they have ids. */
const isTopLevel: IsRecord = (_, list) => list === undefined;

async function* refusingCases(records: AsyncIterable<JsonRecord>): AsyncGenerator<JsonRecord> {
  const problem =
    'is a case, but the first record has no `questions`, `preference` or `rule`. ' +
    'Put plain chats in a file of their own, to replay them or to give them with --filler.';
  for await (const record of records)
    yield 'value' in record && isCase(record.value) ? { place: record.place, problem } : record;
}

/** Puts the place of a record into the message of its error. */
function at<Result>(place: string, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    throw error instanceof TurnlogError ? usageError(`${place}: ${error.message}`) : error;
  }
}
