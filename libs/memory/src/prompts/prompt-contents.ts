import type { PromptContent, PromptContents } from '#context';
import { type ConversationState, summaryContentSchema, versionsOf } from '#conversation';
import { type Content, type Contents, isMessageEvent } from '../conversations/content.js';
import { textSchemas } from '../conversations/texts.js';

/** Assembly memoizes its work on these objects, so each text gets only one. */
const notes = new WeakMap<Content, PromptContent>();

export function promptContents(state: ConversationState, contents: Contents): PromptContents {
  const converted = new Map<number, PromptContent>();
  for (const [revision, content] of contents) {
    converted.set(revision, isMessageEvent(content.event) ? content.asMessage : noteOf(state, content));
  }
  return converted;
}

function noteOf(state: ConversationState, content: Content): PromptContent {
  const note = notes.get(content) ?? newNote(state, content);
  notes.set(content, note);
  return note;
}

function newNote({ summaries }: ConversationState, content: Content): PromptContent {
  const { event } = content;
  if (event.type !== 'SummaryPublished') return { kind: 'pin', text: content.as(textSchemas.pin).text };
  const { summaryId = event.revision, firstTurn, lastTurn } = event.data;
  const versions = summaries.each([summaryId]).flatMap(versionsOf);
  const summaryRevision = versions.findIndex(({ revision }) => revision === event.revision) + 1;
  return {
    kind: 'summary',
    summaryId,
    summaryRevision,
    firstTurn,
    lastTurn,
    content: content.as(summaryContentSchema),
  };
}
