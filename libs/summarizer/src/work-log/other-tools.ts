import { countTokens, isObject } from '#messages';
import { brief, wordsOf } from './line-text.js';
import { worths, type LogEntry } from './log-entry.js';
import { failureOf, failureToRead, type Outcome } from './outcome.js';
import { isSecretKey } from './secrets.js';
import { isIdKey, tellingFields } from './telling-fields.js';
import { textArgument, type Fields, type ToolCall } from './tool-call.js';
import { actionOf, isChange } from './verbs.js';

const lineTokens = 54;
const argumentTokens = 22;
const urlTokens = 36;
const leastResultTokens = 12;

/** Arguments that say how to call, or why, and not what about. */
const incidentalKey =
  /^(?:explanation|timeout\w*|limit|tool_name|server_name|requires_approval|output_mode|-\w)$/;
const changingStatement =
  /^\s{0,20}(?:insert into|update \S+ set|delete from|(?:create|alter|drop) (?:table|index|view)|truncate|mutation)\b/i;

function subjectOf(input: Fields): Fields {
  const entries = Object.entries(input).slice(0, 100);
  return Object.fromEntries(
    entries.filter(([key]) => !incidentalKey.test(key) && !isSecretKey(key.slice(-100))),
  );
}

/** A few strings speak for themselves, as in `get_user(mia_li_3668)`. Other arguments need their names. */
function argumentsText(subject: Fields): string {
  const url = textArgument(subject, ['url', 'uri']);
  if (url !== undefined) return brief(`${textArgument(subject, ['method']) ?? ''} ${url}`, urlTokens);
  const values = Object.values(subject);
  if (values.length > 3 || !values.every((value) => typeof value === 'string'))
    return tellingFields(subject, argumentTokens);
  const tokensEach = Math.ceil((argumentTokens + 4) / values.length);
  return values.map((value) => brief(value, tokensEach)).join(', ');
}

function changesWorld({ words, input }: ToolCall): boolean {
  return (
    isChange(actionOf(words)) ||
    changingStatement.test(textArgument(input, ['sql', 'query', 'statement']) ?? '')
  );
}

function isSearchOfFiles({ words, input }: ToolCall): boolean {
  const keys = Object.keys(input).flatMap(wordsOf);
  return (
    actionOf(words) === 'search' &&
    keys.some((key) => /^(?:path|pattern|regex|glob|dir|directory|directories)$/.test(key))
  );
}

function resultText({ text, data }: Outcome, shownArguments: string, maxTokens: number): string {
  if (data === undefined) return brief(text, maxTokens) || 'done';
  const shownValues = new Set(shownArguments.split(/[ ,;()]+/));
  const isShown = (value: string): boolean =>
    value.length > 2 && Number.isNaN(Number(value)) && shownValues.has(value);
  const isEmpty = Object.keys(data as object).length === 0;
  return tellingFields(data, maxTokens, isShown) || (isEmpty ? 'nothing' : 'done');
}

function worthOfLookUp(call: ToolCall, { text, data }: Outcome): number {
  if (isSearchOfFiles(call)) return worths.search;
  if (text.length < 12) return worths.shortAnswer;
  const isAboutOneThing =
    Object.keys(call.input).some(isIdKey) || (isObject(data) && Object.keys(call.input).length > 0);
  return isAboutOneThing ? worths.record : worths.lookUp;
}

/** The entry of any tool: what it was asked, and the telling part of its answer. */
export function otherToolEntries(call: ToolCall, outcome: Outcome | undefined): LogEntry[] {
  // Such a tool only gives the model room to reason, and reasoning is not content.
  if ('thought' in call.input || call.words.includes('think')) return [];

  const subject = subjectOf(call.input);
  const shownArguments = argumentsText(subject);
  const head = `${call.name}(${shownArguments})`;
  const room = Math.max(leastResultTokens, lineTokens - countTokens(head));
  const isChanging = changesWorld(call);
  const request = `${call.name} ${JSON.stringify(Object.entries(subject).toSorted(([a], [b]) => (a < b ? -1 : 1)))}`;

  // A change is usually tried again with other arguments, but for the same thing: the one that its first id names.
  const idKey = Object.keys(subject).find(isIdKey);
  const goal = isChanging
    ? `try ${call.name} ${JSON.stringify(idKey === undefined ? '' : subject[idKey])}`
    : request;
  if (!outcome) {
    const worth = isChanging ? worths.attempt : worths.search;
    return [{ topic: goal, text: `${head}: no result`, worth, source: 'call', failedAt: goal }];
  }
  const failure = isChanging ? failureOf(outcome) : failureToRead(outcome);
  if (failure !== undefined) {
    const worth = isChanging ? worths.failure : worths.lookUp;
    return [
      {
        topic: goal,
        text: `${head} failed: ${brief(failure, room)}`,
        worth,
        source: 'result',
        failedAt: goal,
      },
    ];
  }
  const text = `${head}: ${resultText(outcome, shownArguments, room)}`;
  // The same request may make a second booking, so the answer is part of a change's topic.
  if (isChanging)
    return [{ topic: `${request} ${text}`, text, worth: worths.change, source: 'result', settles: goal }];
  return [{ topic: request, text, worth: worthOfLookUp(call, outcome), source: 'result' }];
}
