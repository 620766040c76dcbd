import type { Format } from '#contracts';
import type { Entry, Part } from '../content/entry.js';
import { codecs } from '../formats/codecs.js';
import type { Message } from '../message.js';
import { adapt, asFunctionCall, splitAnswers, withObjectArguments } from './adapt.js';

function unreported(): void {}

/**
 * Stored messages in another format, for reading: the JSON texts that each becomes, which may be several or
 * none. Pairs are not mended, so this is not a prompt.
 */
export function convertMessages(messages: readonly Message[], format: Format): string[][] {
  const codec = codecs[format];
  const toolNames = new Map<string, string>();
  const convertPart = (part: Part): Part => {
    if (part.kind === 'result') return { ...part, name: part.name ?? toolNames.get(part.id) };
    if (part.kind !== 'call') return part;
    return codec.argumentsAreText ? asFunctionCall(part) : withObjectArguments(asFunctionCall(part));
  };
  const convertEntry = (original: Entry, from: Format): Entry[] => {
    const adapted = adapt(original, { from, to: format }, unreported);
    const entry = { ...adapted, parts: adapted.parts.map(convertPart) };
    if (entry.parts.length === 0 && original.parts.length > 0) return [];
    if (entry.role !== 'tool' || codec.resultsInUserMessage) return [entry];
    const { answers, said } = splitAnswers(entry, format, unreported);
    return said.length === 0 ? [answers] : [answers, { role: 'user', parts: said }];
  };

  return messages.map((message) => {
    for (const { parts } of message.entries) {
      for (const part of parts) if (part.kind === 'call') toolNames.set(part.id, part.name);
    }
    if (message.format === format && !codec.isInputOnly?.(message.json)) return [message.json];
    return message.entries
      .flatMap((entry) => convertEntry(entry, message.format))
      .flatMap((entry) => codec.write(entry))
      .map((value) => JSON.stringify(value));
  });
}
