import type { ReactNode } from 'react';
import type { JsonObject } from '#client';
import type { Receipt } from '../api/types.js';
import { Message } from '../messages/message.js';
import { textsOf } from '../messages/read-message.js';
import { count, number } from '../ui/format.js';
import { findPhrase } from '../ui/phrases.js';
import { ShowMore } from '../ui/show-more.js';
import { isFromElsewhere, PartLink } from './part-link.js';

export interface ShownPrompt {
  readonly receipt: Receipt;
  readonly messages: readonly object[];
  readonly system?: unknown;
}

export function messagesOf({ system, messages }: ShownPrompt): JsonObject[] {
  const all = system === undefined ? messages : [{ role: 'system', content: system }, ...messages];
  return all as JsonObject[];
}

export function holdsPhrase(message: JsonObject, phrase: string): boolean {
  return textsOf(message).some((text) => findPhrase(text, phrase));
}

/** A prompt's parts, the adjustments that made it valid, and its messages. */
export function PromptBody({ prompt, mark }: { prompt: ShownPrompt; mark?: string }): ReactNode {
  const { parts, adjustments, constraintsLeftOut } = prompt.receipt;
  const own = parts.filter((part) => !isFromElsewhere(part));
  return (
    <>
      {constraintsLeftOut > 0 && (
        <p className="note" data-tone="warn">
          {count(constraintsLeftOut, 'constraint')} did not fit the budget.
        </p>
      )}
      <Parts title="In the prompt" parts={own.filter(({ kind }) => kind !== 'omitted')} first={12} />
      <Parts
        title="From the user’s memories and other conversations"
        parts={parts.filter(isFromElsewhere)}
        first={12}
      />
      <Parts title="Left out" parts={own.filter(({ kind }) => kind === 'omitted')} first={3} />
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
        <ShowMore items={messagesOf(prompt)} first={60}>
          {(message, index) => <Message key={index} message={message} mark={mark} />}
        </ShowMore>
      </div>
    </>
  );
}

function Parts(props: { title: string; parts: Receipt['parts']; first: number }): ReactNode {
  const { title, parts, first } = props;
  if (parts.length === 0) return null;
  return (
    <>
      <h3>{title}</h3>
      <div className="row chips">
        <ShowMore items={parts} first={first}>
          {(part, index) => <PartLink key={index} part={part} />}
        </ShowMore>
      </div>
    </>
  );
}
