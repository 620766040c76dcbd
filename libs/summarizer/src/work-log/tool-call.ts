import { isObject, objectOf, parseJson } from '#messages';
import type { SourceCall } from '../ports/summarizer.js';
import { brief, wordsOf } from './line-text.js';

export type Fields = Readonly<Record<string, unknown>>;

/** A call with its arguments parsed. */
export interface ToolCall {
  /** Without the prefix by which a host tells its MCP servers apart. */
  readonly name: string;
  /** The words of an argument that picks the tool's operation, and then those of its name. */
  readonly words: readonly string[];
  readonly input: Fields;
  /** The same for calls that ask the same, however their JSON is spelled. */
  readonly signature: string;
}

/** Objects under these keys hold the real arguments. */
const wrapperKeys = ['action', 'operation', 'arguments', 'args', 'input', 'params', 'parameters'];
const operationKeys = ['command', 'action', 'operation', 'method', 'type'];
const longestExactJson = 2 ** 18;
const longestSignature = 4000;
const mostArguments = 100;

/** Parses JSON, with integers that a number cannot hold as strings: they are ids, and must not be rounded. */
export function parseExactJson(json: string): unknown {
  if (json.length > longestExactJson || !/\d{16}/.test(json)) return parseJson(json);
  return (
    parseJson(json.replace(/([:,[]\s{0,40})(\d{16,80})(?=\s{0,40}[,\]}])/g, '$1"$2"')) ?? parseJson(json)
  );
}

function inputOf(json: string): Fields {
  const value = parseExactJson(json);
  if (!isObject(value)) return json.trim() === '' ? {} : { input: value ?? json };
  const wrapper = wrapperKeys.find((key) => isObject(value[key]));
  const entries = [value, objectOf(value[wrapper ?? ''])].flatMap((own) =>
    Object.keys(own)
      .slice(0, mostArguments)
      .flatMap((key) => (own === value && key === wrapper ? [] : [[key, own[key]] as const])),
  );
  return Object.fromEntries(entries);
}

function signatureOf(name: string, json: string, input: Fields): string {
  if (json.length > longestSignature) return `${name} ${json.length} ${json.slice(0, longestSignature)}`;
  return `${name} ${JSON.stringify(Object.entries(input).sort(([a], [b]) => (a < b ? -1 : 1)))}`;
}

export function toolCallOf(call: SourceCall): ToolCall {
  const input = inputOf(call.arguments);
  // Some hosts call every MCP tool through one tool of their own.
  const fullName = typeof input.tool_name === 'string' ? input.tool_name : call.name;
  const name = brief(fullName.slice(0, 200).replace(/^mcp__.+?__/, ''), 16) || 'tool';
  const operation = operationKeys.map((key) => input[key]).find((own) => typeof own === 'string');
  const isOneWord = operation !== undefined && /^\w{1,30}$/.test(operation);
  const words = [...(isOneWord ? wordsOf(operation) : []), ...wordsOf(name)];
  return { name, words, input, signature: signatureOf(name, call.arguments, input) };
}

/** The first of the arguments that is a string with something in it. */
export function textArgument(input: Fields, keys: readonly string[]): string | undefined {
  return keys
    .map((key) => input[key])
    .find((value): value is string => typeof value === 'string' && value !== '');
}
