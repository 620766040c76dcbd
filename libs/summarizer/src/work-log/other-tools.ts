import { countTokens, isObject, mainErrorLines } from '#messages';
import { isIdKey } from './json-fields.js';
import { brief, wordsOf } from './line-text.js';
import { maxLineTokens, worths, type LogEntry } from './log-entry.js';
import { failureOf, failureToRead, printedBy, type Outcome } from './outcome.js';
import { isSecretKey } from './secrets.js';
import { endsOf, findErrors, joinedLines, passedTests, showsFailure } from './shell-output.js';
import { tellingFields } from './telling-fields.js';
import { textArgument, type Fields, type ToolCall } from './tool-call.js';
import { actionOf, isChange } from './verbs.js';

const argumentTokens = 26;
const urlTokens = 36;
const leastResultTokens = 12;
const longestShortAnswer = 12;

/** Arguments that say how to call, or why, and not what about. */
const incidentalKey =
  /^(?:explanation|timeout\w*|limit|tool_name|server_name|requires_approval|output_mode|-\w)$/;
const changingStatement =
  /^\s{0,20}(?:insert into|update \S{1,100} set|delete from|(?:create|alter|drop) (?:table|index|view)|truncate table|mutation\b[\w ]{0,60}[({])/i;
const keyOfFileSearch = /^(?:path|pattern|regex|glob|dir|directory|directories)$/;

const runningWord = /^(?:run|exec|execute|tests?|build|compile|lint|typecheck|python|ipython|interpreter)$/;

/** The arguments that say what a call is about. */
function subjectOf({ input }: ToolCall): Fields {
  return Object.fromEntries(
    Object.entries(input).filter(([key]) => !incidentalKey.test(key) && !isSecretKey(key)),
  );
}

/** A few strings speak for themselves, as in `get_user(mia_li_3668)`. Other arguments need their names. */
function argumentsText(subject: Fields): string {
  const url = textArgument(subject, ['url', 'uri']);
  if (url !== undefined)
    return `${brief(textArgument(subject, ['method']) ?? '', 3)} ${brief(url, urlTokens)}`.trim();
  const values = Object.values(subject);
  if (values.length > 3 || !values.every((value) => typeof value === 'string'))
    return tellingFields(subject, argumentTokens);
  const tokensEach = values.length === 1 ? argumentTokens : argumentTokens / 2;
  return brief(values.map((value) => brief(value, tokensEach)).join(', '), argumentTokens + 2);
}

function changesWorld({ words, input }: ToolCall): boolean {
  const statement = textArgument(input, ['sql', 'query', 'statement']) ?? '';
  // Writing to a running program's input is also how an agent waits for its output.
  if (words.includes('stdin')) return false;
  return isChange(actionOf(words)) || (!words.includes('search') && changingStatement.test(statement));
}

function resultText({ text, data }: Outcome, shownArguments: string, maxTokens: number): string {
  if (data === undefined) return brief(text, maxTokens) || 'done';
  if (Object.keys(data).length === 0) return 'nothing';
  const shownWords = shownArguments.split(/[ ,;()]+/).filter((word) => word.length > 2);
  return tellingFields(data, maxTokens, new Set(shownWords)) || brief(text, maxTokens);
}

function worthOfLookUp({ words, input }: ToolCall, { text, data }: Outcome): number {
  const keys = Object.keys(input);
  const isSearch = actionOf(words) === 'search';
  if (isSearch && keys.flatMap(wordsOf).some((word) => keyOfFileSearch.test(word))) return worths.search;
  if (text.length <= longestShortAnswer) return worths.shortAnswer;
  const isAboutOneThing = !isSearch && (keys.some(isIdKey) || (isObject(data) && keys.length > 0));
  return isAboutOneThing ? worths.record : worths.lookUp;
}

/** Whether it runs tests or code without a shell, as `run_tests` does. Its result is then a program's output. */
function runsCode({ words }: ToolCall): boolean {
  return actionOf(words) === undefined && words.some((word) => runningWord.test(word));
}

/** The lines that say why a run failed, if it did. */
function failureOfRun(outcome: Outcome): string[] | undefined {
  if (outcome.exitCode === 0) return undefined;
  const output = printedBy(outcome);
  const errors = findErrors(output);
  const { lastLines } = endsOf(output);
  if (outcome.exitCode === undefined && !showsFailure(errors, lastLines)) return undefined;
  return errors.length > 0 ? mainErrorLines(errors).map(({ text }) => text) : lastLines.slice(-2);
}

function reasonsForFailure(call: ToolCall, outcome: Outcome): string[] | undefined {
  const ofRun = runsCode(call) ? failureOfRun(outcome) : undefined;
  const failure = changesWorld(call) ? failureOf(outcome) : failureToRead(outcome);
  return ofRun ?? (failure === undefined ? undefined : [failure]);
}

/** A change is usually tried again with other arguments, but for the same thing: the one that its first id names. */
function goalOfChange({ name, input }: ToolCall): string {
  const id = Object.entries(input).find(([key]) => isIdKey(key) || key === 'url')?.[1];
  return `try ${name} ${typeof id === 'string' || typeof id === 'number' ? id : ''}`;
}

/** The entry of any tool: what it was asked, and the telling part of its answer. */
export function otherToolEntries(call: ToolCall, outcome: Outcome | undefined): LogEntry[] {
  // Such a tool only gives the model room to reason, and reasoning is not content.
  if ('thought' in call.input || call.words.includes('think')) return [];

  const shownArguments = argumentsText(subjectOf(call));
  const head = `${call.name}(${shownArguments})`;
  const room = Math.max(leastResultTokens, maxLineTokens - countTokens(head));
  const isChanging = changesWorld(call);
  const goal = isChanging ? goalOfChange(call) : call.signature;
  const attempt = { topic: goal, failedAt: goal };
  if (!outcome) {
    const worth = isChanging ? worths.attempt : worths.search;
    return [{ ...attempt, text: `${head}: no result`, worth, source: 'call' }];
  }
  const reasons = reasonsForFailure(call, outcome);
  if (reasons) {
    const worth = isChanging || runsCode(call) ? worths.failure : worths.lookUp;
    const text = `${head} failed: ${joinedLines(reasons, room) || 'no reason given'}`;
    return [{ ...attempt, text, worth, source: 'result' }];
  }
  const tally = runsCode(call) ? passedTests(endsOf(printedBy(outcome)).lastLines) : undefined;
  if (tally !== undefined)
    return [
      {
        topic: goal,
        text: `${head}: ${brief(tally, room)}`,
        worth: worths.command,
        source: 'result',
        settles: goal,
      },
    ];
  const text = `${head}: ${resultText(outcome, shownArguments, room)}`;
  if (!isChanging) return [{ topic: goal, text, worth: worthOfLookUp(call, outcome), source: 'result' }];
  // The same request may make a second booking, so the answer is part of a change's topic.
  return [
    { topic: `${call.signature} ${text}`, text, worth: worths.change, source: 'result', settles: goal },
  ];
}
