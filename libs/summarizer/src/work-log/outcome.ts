import { exitCodeOf, isObject, objectOf } from '#messages';
import type { SourceCall } from '../ports/summarizer.js';
import { parseExactJson, type Fields } from './tool-call.js';

/** A call's result, taken out of whatever its harness wrapped it in. */
export interface Outcome {
  readonly text: string;
  /** Its value, where it is a JSON object or array. */
  readonly data?: object;
  readonly exitCode?: number;
  /** Whether the harness marked it as an error. */
  readonly isError: boolean;
}

/** Larger JSON is read as text, since its objects would take many times its size in memory. */
const longestJson = 2 ** 18;
const outputKeys = ['output', 'stdout', 'stderr'];
/** A longer result that starts like an error is more likely a file or a page. */
const longestErrorInContent = 500;

/** Some harnesses repeat the call before its result. */
const callHeading = /^\[\w{1,40}(?: for .{1,1000})?\] Result:\s{0,4}/;

const errorOpening =
  /^\W{0,3}(?:tool_use_error|(?:\w{1,30} ?)?(?:error|exception)(?: ?[:>]| (?:executing|calling|reading|editing|writing|while|occurred)\b)|(?:failed|unable) to |could not |cannot |E[A-Z]{4,10}: |(?:file|path) (?:not found|does not exist|has not been read)|no such file|(?:permission|access) denied|the tool execution failed|(?:the )?user (?:denied|rejected|declined|doesn't want)|(?:command|request|operation|tool \w{1,20}) (?:was )?(?:aborted|timed out|interrupted|cancell?ed|rejected|failed)|\w{1,30} verification failed)/i;

const failedEdit =
  /\b(?:not found|no (?:replacement|match|changes)|did not (?:appear|match)|(?:does not|doesn't) (?:match|exist)|must be unique|found \d+ (?:matches|occurrences)|invalid (?:patch|context))/i;

function dataOf(text: string): object | undefined {
  return text.length <= longestJson && /^\s*[[{]/.test(text)
    ? (parseExactJson(text) as object | undefined)
    : undefined;
}

export function outcomeOf({ text: whole, isError }: NonNullable<SourceCall['result']>): Outcome {
  const text = whole.slice(callHeading.exec(whole)?.[0].length ?? 0);
  return { text, data: dataOf(text), exitCode: exitCodeOf(text)?.code, isError };
}

/** What a command printed, where its harness gives that as fields of JSON. */
export function printedBy({ text, data }: Outcome): string {
  const { output } = objectOf(data);
  const holders = Array.isArray(output) ? output.map(objectOf) : [objectOf(data)];
  const streams = holders.flatMap((holder) => outputKeys.map((key) => holder[key]));
  const printed = streams.filter((stream) => typeof stream === 'string');
  return printed.length > 0 ? printed.join('\n') : text;
}

function errorInData(data: Fields): string | undefined {
  const error = data.error ?? (Array.isArray(data.errors) ? (data.errors[0] as unknown) : undefined);
  const status = data.status_code ?? data.statusCode ?? data.status;
  const hasFailed =
    (isObject(error) ? Object.keys(error).length > 0 : Boolean(error)) ||
    data.success === false ||
    data.ok === false ||
    data.isError === true ||
    status === 'error' ||
    (typeof status === 'number' && status >= 400 && status < 600);
  if (!hasFailed) return undefined;
  const reasons = [
    error,
    objectOf(error).message,
    data.message,
    data.detail,
    data.reason,
    objectOf(error).code,
  ];
  return (
    reasons.find((reason) => typeof reason === 'string') ?? `status ${JSON.stringify(status ?? 'error')}`
  );
}

function withoutErrorLabel(text: string): string {
  return text
    .slice(0, 2000)
    .replace(/<\/?(?:tool_use_)?error>/g, '')
    .replace(/^\s*error: /i, '');
}

/** Why a call failed, if it did. Only the opening of a result counts: any text may hold the word "error". */
export function failureOf(outcome: Outcome): string | undefined {
  const inData = errorInData(objectOf(outcome.data));
  if (inData !== undefined) return inData;
  const text = printedBy(outcome);
  return outcome.isError || opensWithError(text) ? withoutErrorLabel(text) : undefined;
}

export function opensWithError(text: string): boolean {
  return errorOpening.test(text.slice(0, 200).trimStart());
}

/** The same for a result that is a file's content, which may itself be a log or JSON with an `error` field. */
export function failureToRead(outcome: Outcome): string | undefined {
  const mayBeContent =
    outcome.text.length > longestErrorInContent || Object.keys(objectOf(outcome.data)).length > 2;
  return mayBeContent && !outcome.isError ? undefined : failureOf(outcome);
}

/** The same for an edit. Its result may go on to quote the file, so only its first line is read. */
export function failureToEdit(outcome: Outcome): string | undefined {
  const text = printedBy(outcome);
  const firstLine = text.slice(0, 300).trimStart().split('\n', 1)[0]!;
  const hasExitCode = outcome.data !== undefined || /^exit code/i.test(firstLine);
  const hasFailed = (hasExitCode && Boolean(outcome.exitCode)) || failedEdit.test(firstLine);
  return failureOf(outcome) ?? (hasFailed ? withoutErrorLabel(text) : undefined);
}
