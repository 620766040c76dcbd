import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Answer } from '#client';
import { clientCommand, type ClientOptions, connect } from '../terminal/command.js';
import { failUnless, usageError } from '../terminal/exit.js';
import { type OutputOptions, report, withProgress } from '../terminal/output.js';
import { fields } from '../terminal/table.js';
import { readLines } from './archive-file.js';

interface VerifyOptions extends ClientOptions {
  readonly file?: string;
  readonly headHash?: string;
  readonly receiptsHeadHash?: string;
}

export function addVerifyCommand(program: Command): void {
  clientCommand(program, 'verify [conversation]', {
    summary: 'Check the hash chains of a conversation, or of an archive',
    details: 'Exits with 1 if they are broken.',
    examples: ['verify chat-42 --head-hash HASH', 'verify --file chat-42.jsonl'],
  })
    .option('--file <archive>', 'check this archive, with no server')
    .option('--head-hash <hash>', 'an earlier head that must still be in the chain', hash)
    .addOption(
      new Option('--receipts-head-hash <hash>', 'the same for the receipts')
        .argParser(hash)
        .conflicts('file'),
    )
    .action(async (conversationId: string | undefined, options: VerifyOptions) => {
      const { file, headHash, receiptsHeadHash } = options;
      const verdict = await withProgress('Verifying', async () => {
        if (conversationId !== undefined && file === undefined) {
          return connect(options).verify(
            { conversationId, headHash, receiptsHeadHash },
            { timeoutMs: Infinity },
          );
        }
        if (conversationId !== undefined || file === undefined)
          throw usageError('Name either a conversation, or an archive with --file.');
        const { verifyArchive } = await import('#memory');
        return verifyArchive(readLines(file), { headHash });
      });
      reportVerdict(options, verdict);
    });
}

export function reportVerdict(options: OutputOptions, verdict: Answer<'verify'>, success = 'intact'): void {
  const bad = verdict.firstBadEvent;
  failUnless(verdict.ok);
  report(options, verdict, () =>
    fields({
      Result: verdict.ok ? success : 'BROKEN',
      Problem: bad && `${bad.stream}, revision ${bad.revision}: ${bad.problem}`,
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
