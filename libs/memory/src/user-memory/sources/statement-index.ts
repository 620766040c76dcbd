import { Injectable } from '@nestjs/common';
import { EventBus } from '@nestjs/cqrs';
import type { Recorded } from '#conversation';
import { memoriesFormat } from '#summarizer';
import { Caches, type Conversation, isMessageEvent, Ports } from '../../core/index.js';
import type { Block } from '../../recall/index-cache.js';
import { messagesIn } from '../../recall/indexable.js';
import { SegmentIndexer } from '../../recall/segment-indexer.js';
import { mayHoldOwnWords, type Statement, statementsIn } from './statement.js';

/** Beside its text. */
const statementBytes = 400;

interface StatementSegment extends Block {
  readonly statements: readonly Statement[];
}

/** The lasting statements that code finds in each conversation's messages, edited and retracted ones too. */
@Injectable()
export class StatementIndex {
  private readonly segments: SegmentIndexer<StatementSegment>;

  constructor(ports: Ports, caches: Caches, events: EventBus) {
    const kind = {
      stored: ports.store.statements,
      format: memoriesFormat,
      empty: () => segmentOf([]),
      extend,
      encode: ({ statements }: StatementSegment) => Buffer.from(JSON.stringify(statements)),
      // The seal has shown that the bytes are those that were written in this format.
      decode: (bytes: Buffer) => segmentOf(JSON.parse(bytes.toString()) as Statement[]),
    };
    this.segments = new SegmentIndexer(kind, ports, caches, events);
  }

  async of(conversation: Conversation): Promise<Statement[]> {
    return (await this.segments.indexes.of(conversation)).blocks.flatMap(({ statements }) => statements);
  }

  store(conversation: Conversation): Promise<void> {
    return this.segments.storeTail(conversation);
  }
}

export function bytesOfStatements(statements: readonly { readonly text: string }[]): number {
  return statements.reduce((bytes, { text }) => bytes + statementBytes + text.length, 0);
}

function segmentOf(statements: readonly Statement[]): StatementSegment {
  return {
    statements,
    revisions: Uint32Array.from(statements, ({ revision }) => revision),
    holders: Uint32Array.from(statements, ({ holder }) => holder),
    byteLength: bytesOfStatements(statements),
  };
}

async function extend(
  conversation: Conversation,
  segment: StatementSegment,
  events: readonly Recorded[],
): Promise<StatementSegment> {
  const mayBeUsers = events.filter((event) => !isMessageEvent(event) || mayHoldOwnWords(event.data));
  const found: Statement[] = [];
  for await (const batch of messagesIn(conversation, mayBeUsers)) {
    for (const { content, ...source } of batch)
      found.push(...statementsIn(source, content.asMessage.message));
  }
  return found.length > 0 ? segmentOf([...segment.statements, ...found]) : segment;
}
