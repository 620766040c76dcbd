import type { PromptContent, PromptContents } from '#context';
import { type ConversationState, summaryContentSchema, versionsOf } from '#conversation';
import { type Content, type Contents, isMessageEvent, textSchemas } from '../core/index.js';

export function promptContents(state: ConversationState, contents: Contents): PromptContents {
  const converted = new Map<number, PromptContent>();
  for (const [revision, content] of contents) {
    converted.set(
      revision,
      isMessageEvent(content.event) ? content.asMessage : (content.asNote ??= noteOf(state, content)),
    );
  }
  return converted;
}

function noteOf({ summaries }: ConversationState, content: Content): PromptContent {
  const { event } = content;
  if (event.type === 'MemoryAsserted')
    return { kind: 'assertion', text: content.as(textSchemas.memory).text, sentAt: event.recordedAt };
  if (event.type !== 'SummaryPublished') return { kind: 'pin', text: content.as(textSchemas.pin).text };
  const { summaryId = event.revision, firstTurn, lastTurn, span } = event.data;
  const versions = summaries.getAll([summaryId]).flatMap(versionsOf);
  const summaryRevision = versions.findIndex(({ revision }) => revision === event.revision) + 1;
  return {
    kind: 'summary',
    summaryId,
    summaryRevision,
    firstTurn,
    lastTurn,
    span,
    content: content.as(summaryContentSchema),
  };
}
