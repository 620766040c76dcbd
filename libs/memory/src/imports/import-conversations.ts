import { hasErrorCode, problemOf, type ResponseOf } from '#contracts';
import { type Call, type Caller, Commits, Conversations, HandlesCommand, Ports } from '../core/index.js';
import { importLine } from './import-line.js';
import { fieldsOf, parseLine } from './parse-line.js';

type Result = ResponseOf<'importConversations'>;

@HandlesCommand('importConversations')
export class ImportConversationsHandler {
  constructor(
    private readonly ports: Ports,
    private readonly commits: Commits,
    private readonly conversations: Conversations,
  ) {}

  execute(call: Call<'importConversations'>): Promise<AsyncIterable<Result>> {
    return Promise.resolve(this.results(call));
  }

  /** One line at a time, so that an import of any size takes the memory of a line and one place among the writers. */
  private async *results({ caller, lines, signal }: Call<'importConversations'>): AsyncGenerator<Result> {
    let line = 0;
    try {
      for await (const text of lines ?? []) {
        if (signal?.aborted) return;
        line += 1;
        if (/\S/.test(text)) yield { line, ...(await this.resultOf(caller, text)) };
      }
    } catch (error) {
      // The transport could not deliver a line. An answer that has begun can say so only in a result.
      if (line === 0 || !hasErrorCode(error, 'invalid_request', 'too_large')) throw error;
      const detail = `${error.message} The lines after it were not read.`;
      yield { line: line + 1, error: { ...problemOf(error), detail } };
    }
  }

  private async resultOf(caller: Caller, text: string): Promise<Omit<Result, 'line'>> {
    const { limits } = this.ports;
    let conversationId: string | undefined;
    try {
      const fields = fieldsOf(text, limits);
      const named = fields.conversationId;
      if (typeof named === 'string' && named.length <= 2 * limits.idLength) conversationId = named;
      const line = await parseLine(fields, limits);
      return { conversationId, ...(await importLine(this.commits, this.conversations, caller, line)) };
    } catch (error) {
      // Any other failure is not the line's fault, and would meet every later line too.
      if (!hasErrorCode(error, 'invalid_request', 'too_large', 'revision_conflict', 'not_found')) throw error;
      return { conversationId, error: problemOf(error) };
    }
  }
}
