import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Answer } from '#client';
import { eachConversation } from '../summaries/each-conversation.js';
import { clientCommand, type ClientOptions, connect } from '../terminal/command.js';
import { failUnless, usageError } from '../terminal/exit.js';
import { type OutputOptions, report, withProgress } from '../terminal/output.js';
import { fields, table } from '../terminal/table.js';
import { count } from '../terminal/text.js';
import { readLines } from './line-files.js';

interface VerifyOptions extends ClientOptions {
  readonly all?: boolean;
  readonly file?: string;
  readonly headHash?: string;
  readonly receiptsHeadHash?: string;
}

export function addVerifyCommand(program: Command): void {
  clientCommand(program, 'verify [conversation]', {
    summary: 'Check the hash chains of a conversation, or of an archive',
    details: 'Exits with 1 if they are broken.',
    examples: ['verify chat-42 --head-hash HASH', 'verify --file chat-42.jsonl', 'verify --all'],
  })
    .addOption(
      new Option('--all', 'check every conversation').conflicts(['file', 'headHash', 'receiptsHeadHash']),
    )
    .option('--file <archive>', 'check this archive, with no server')
    .option('--head-hash <hash>', 'an earlier head that must still be in the chain', hash)
    .addOption(
      new Option('--receipts-head-hash <hash>', 'the same for the receipts')
        .argParser(hash)
        .conflicts('file'),
    )
    .action(async (conversationId: string | undefined, options: VerifyOptions) => {
      const { file, headHash, receiptsHeadHash } = options;
      if ([conversationId, file, options.all].filter((given) => given !== undefined).length !== 1) {
        throw usageError('Name one conversation, an archive with --file, or --all.');
      }
      if (options.all) return verifyAll(options);
      const verdict = await withProgress('Verifying', async () =>
        conversationId === undefined
          ? (await import('#memory')).verifyArchive(readLines(file ?? ''), { headHash })
          : connect(options).verify({ conversationId, headHash, receiptsHeadHash }, { timeoutMs: Infinity }),
      );
      reportVerdict(options, verdict);
    });
}

async function verifyAll(options: ClientOptions): Promise<void> {
  const turnlog = connect(options);
  const conversations = await eachConversation(turnlog, { label: 'Verifying', named: [] }, (conversationId) =>
    turnlog.verify({ conversationId }, { timeoutMs: Infinity }),
  );
  const broken = conversations.filter(({ ok }) => !ok);
  failUnless(broken.length === 0);
  report(options, { ok: broken.length === 0, conversations }, () =>
    table(
      broken,
      { 'broken conversation': (row) => row.conversationId, problem: problemText },
      `Intact: ${count(conversations.length, 'conversation')}.`,
    ),
  );
}

function problemText({ firstBadEvent: bad }: Answer<'verify'>): string | undefined {
  return bad && `${bad.stream}, revision ${bad.revision}: ${bad.problem}`;
}

export function reportVerdict(options: OutputOptions, verdict: Answer<'verify'>, success = 'intact'): void {
  failUnless(verdict.ok);
  report(options, verdict, () =>
    fields({
      Result: verdict.ok ? success : 'BROKEN',
      Problem: problemText(verdict),
      Events: verdict.events,
      'Head hash': verdict.headHash,
      Receipts: verdict.receipts,
      'Receipts head hash': verdict.receiptsHeadHash,
    }),
  );
}

function hash(text: string): string {
  if (!/^[0-9a-f]{64}$/i.test(text)) throw new InvalidArgumentError('Expected 64 hexadecimal digits.');
  return text.toLowerCase();
}
