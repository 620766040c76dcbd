import type { Format } from '#contracts';
import { ownIdOf, pairingKeyOf, type Call, type Entry, type Part } from '../content/entry.js';
import { OpenCalls } from '../content/open-calls.js';
import { codecs } from '../formats/codecs.js';
import type { Message } from '../message.js';
import { adapt, asFunctionCall, splitAnswers, withObjectArguments } from './adapt.js';
import { derivedCallId } from './call-ids.js';
import { answerTo } from './rounds.js';
import { takesSignatures } from './thought-signatures.js';

function unreported(): void {}

/** Gives each result the id and the name of its call, since formats differ in which of the two pairs them. */
class Pairing {
  readonly #open = new OpenCalls<{ call: Call }>();
  /** Stands for the run of replies that is being read. Its calls are answered in their order. */
  #reply = {};

  /** The entries of the next message. A call with no id gets the one that it has in prompts. */
  entriesOf({ entries }: Message, messageId: number): Entry[] {
    let index = 0;
    const paired = (part: Part): Part => {
      if (part.kind === 'result') {
        const { id = part.id, name } = answerTo(part, this.#open)?.call ?? {};
        return { ...part, id, name: part.name ?? name };
      }
      if (part.kind !== 'call') return part;
      const derived = derivedCallId(messageId, index++);
      const call = { ...part, id: ownIdOf(part) ?? derived };
      this.#open.open(pairingKeyOf(call), { call }, this.#reply);
      return call;
    };
    return entries.map((entry) => {
      if (entry.role !== 'assistant') this.#reply = {};
      return { ...entry, parts: entry.parts.map(paired) };
    });
  }
}

/**
 * Stored messages in another format, for reading: the JSON texts that each becomes, which may be several or
 * none. Pairs are not mended, so this is not a prompt. `messageIds` are their ids in their conversation.
 */
export function convertMessages(
  messages: readonly Message[],
  format: Format,
  messageIds: readonly number[] = [],
): string[][] {
  const codec = codecs[format];
  const convertPart = (part: Part): Part => {
    if (part.kind !== 'call') return part;
    return codec.argumentsAreText ? asFunctionCall(part) : withObjectArguments(asFunctionCall(part));
  };
  const convertEntry = (original: Entry, from: Format): Entry[] => {
    const adapted = adapt(
      original,
      { from, to: format, movesSignatures: takesSignatures(format, undefined) },
      unreported,
    );
    const entry = { ...adapted, parts: adapted.parts.map(convertPart) };
    if (entry.parts.length === 0 && original.parts.length > 0) return [];
    if (entry.role !== 'tool' || codec.resultsInUserMessage) return [entry];
    const { answers, said } = splitAnswers(entry, format, unreported);
    return said.length === 0 ? [answers] : [answers, { role: 'user', parts: said }];
  };

  const pairing = new Pairing();
  return messages.map((message, index) => {
    const entries = pairing.entriesOf(message, messageIds[index] ?? index);
    if (message.format === format && !codec.isInputOnly?.(message.json)) return [message.json];
    return entries
      .flatMap((entry) => convertEntry(entry, message.format))
      .flatMap((entry) => codec.write(entry))
      .map((value) => JSON.stringify(value));
  });
}
