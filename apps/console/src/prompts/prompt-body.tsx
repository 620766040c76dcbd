import type { ReactNode } from 'react';
import type { JsonObject } from '#client';
import { systemMessageOf } from '#contracts';
import type { Receipt } from '../api/types.js';
import { Message } from '../messages/message.js';
import { textsOf } from '../messages/show-message.js';
import { count, number } from '../ui/format.js';
import { findPhrase } from '../ui/phrases.js';
import { ShowMore } from '../ui/show-more.js';
import { isFromElsewhere, PartLink } from './part-link.js';

export interface ShownPrompt {
  readonly receipt: Receipt;
  readonly messages: readonly object[];
  readonly system?: unknown;
}

/** The adjustments that answer "why does it not know the user?", and so are spelled out. */
const memoryWarnings: Partial<Record<string, string>> = {
  memory_lagging:
    'The list of the user’s conversations was behind, so recent memories may be missing. The next prompt chooses them again.',
  memory_withheld:
    'The user’s memories are left out: the budget had no room for them, or their sources kept changing.',
};

function messagesOf({ system, messages }: ShownPrompt): JsonObject[] {
  const all = system === undefined ? messages : [systemMessageOf(system), ...messages];
  return all as JsonObject[];
}

export function holdsPhrase(message: JsonObject, phrase: string): boolean {
  return textsOf(message).some((text) => findPhrase(text, phrase));
}

export function promptHolds(prompt: ShownPrompt, phrase: string): boolean {
  return messagesOf(prompt).some((message) => holdsPhrase(message, phrase));
}

/** A prompt's parts, the adjustments that made it valid, and its messages. */
export function PromptBody({ prompt, mark }: { prompt: ShownPrompt; mark?: string }): ReactNode {
  const { parts, adjustments, constraintsLeftOut, receiptId, revision } = prompt.receipt;
  const at = receiptId === undefined ? undefined : revision;
  const messages = messagesOf(prompt);
  const marked = mark === undefined ? undefined : messages.findIndex((message) => holdsPhrase(message, mark));
  const own = parts.filter((part) => !isFromElsewhere(part));
  return (
    <>
      {constraintsLeftOut > 0 && (
        <p className="note" data-tone="warn">
          {count(constraintsLeftOut, 'constraint')} did not fit the budget.
        </p>
      )}
      {adjustments
        .flatMap(({ kind }) => memoryWarnings[kind] ?? [])
        .map((warning) => (
          <p key={warning} className="note" data-tone="warn">
            {warning}
          </p>
        ))}
      <Parts title="In the prompt" parts={own.filter(({ kind }) => kind !== 'omitted')} first={12} at={at} />
      <Parts
        title="From the user’s memories and other conversations"
        parts={joinRecalledTurns(parts.filter(isFromElsewhere))}
        first={12}
      />
      <Parts title="Left out" parts={own.filter(({ kind }) => kind === 'omitted')} first={3} at={at} />
      {adjustments.length > 0 && (
        <>
          <h3>Adjustments</h3>
          <p className="facts">
            {adjustments.map(({ kind, count: times = 1, turn }, index) => (
              <span key={index}>
                {kind.replaceAll('_', ' ')} ×{number(times)}
                {turn !== undefined && ` (turn ${number(turn)})`}
              </span>
            ))}
          </p>
        </>
      )}
      <h3>What the model is sent</h3>
      <div className="card messages">
        <ShowMore items={messages} first={60} reveal={marked}>
          {(message, index) => <Message key={index} message={message} mark={mark} />}
        </ShowMore>
      </div>
    </>
  );
}

/** A receipt has a part for each recalled message, and those of one turn would give links that read the same. */
function joinRecalledTurns(parts: Receipt['parts']): Receipt['parts'] {
  const joined: Receipt['parts'] = [];
  for (const part of parts) {
    const last = joined.at(-1);
    const isSameTurn = last?.conversationId === part.conversationId && last?.firstTurn === part.firstTurn;
    if (isSameTurn && last?.kind === 'recalled' && part.kind === 'recalled')
      joined[joined.length - 1] = { ...last, tokens: last.tokens + part.tokens };
    else joined.push(part);
  }
  return joined;
}

function Parts(props: { title: string; parts: Receipt['parts']; first: number; at?: number }): ReactNode {
  const { title, parts, first, at } = props;
  if (parts.length === 0) return null;
  return (
    <>
      <h3>{title}</h3>
      <div className="row chips">
        <ShowMore items={parts} first={first}>
          {(part, index) => <PartLink key={index} part={part} at={at} />}
        </ShowMore>
      </div>
    </>
  );
}
