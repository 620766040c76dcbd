import type { Command } from 'commander';
import type { Loss } from '#memory';
import type { Recovery, Side, Store } from '#store';
import { localCommand } from '../terminal/command.js';
import { confirm, type ConfirmOptions, yesOption } from '../terminal/confirm.js';
import { print, report, withProgress } from '../terminal/output.js';
import { table } from '../terminal/table.js';
import { count } from '../terminal/text.js';
import { expectStore, type StoreFlags, storeOptionsOf, withStoreOptions } from './store-options.js';

type Flags = StoreFlags & ConfirmOptions & { readonly dryRun?: boolean };

/** A conversation in the command's answer. */
interface Affected extends Pick<Loss, 'conversationId' | 'revision' | 'lostEvents' | 'toSetAgain'> {
  readonly tenant: string;
  readonly streamName: string;
  /** How many of its events and prompt inputs have lost their text, and are recorded as erased. */
  readonly erased: number;
  readonly deleted: boolean;
}

interface Findings {
  readonly behind: Side | undefined;
  readonly conversations: readonly Affected[];
  /** The streams of conversations that the database has lost whole. */
  readonly unknownStreams: readonly string[];
}

const nameColumns = {
  tenant: (row: Affected) => row.tenant,
  conversation: (row: Affected) => row.conversationId ?? `(id unknown; stream ${row.streamName})`,
};

export function addAcceptLossCommand(program: Command): void {
  const command = localCommand(program, 'accept-loss', {
    summary: 'Serve again after EventStoreDB or its database was restored alone',
    details:
      'It names the conversations that lost events or text, and asks. Then it applies lost erasures again and rebuilds the projections. Restart the servers afterwards. If it is interrupted, run it again.',
    examples: [
      'accept-loss --dry-run',
      'accept-loss --database postgres://localhost/turnlog --event-store esdb://localhost:2113',
    ],
  });
  withStoreOptions(command, 'the store')
    .option('--dry-run', 'only name what is lost')
    .option(...yesOption)
    .action(async (flags: Flags) => {
      const options = await storeOptionsOf(flags);
      await expectStore(options);
      const { openStoreForRecovery } = await import('#store');
      const { store, recovery } = await openStoreForRecovery(options);
      await acceptLoss(store, recovery, flags).finally(() => store.close());
    });
}

async function acceptLoss(store: Store, recovery: Recovery, flags: Flags): Promise<void> {
  const { acceptLosses, findLosses } = await import('#memory');
  const losses = await withProgress('Comparing', (update) =>
    findLosses(store, recovery, (done) => update(count(done, 'conversation'))),
  );
  const findings: Findings = {
    behind: recovery.behind,
    conversations: losses.map(affectedBy),
    unknownStreams: (await recovery.unknownStreams()).map(({ name }) => name),
  };
  const conclude = (accepted: boolean, text: string): void =>
    report(flags, { ...findings, accepted }, () => text);
  if (!findings.behind && losses.length === 0)
    return conclude(false, 'The log and the database agree. Nothing was changed.');

  if (!flags.json) print(findingsText(findings));
  if (flags.dryRun) return conclude(false, 'Nothing was changed.');
  await confirm(flags, 'Accept this loss?');
  await withProgress('Rebuilding', () => acceptLosses(store, recovery, losses));
  conclude(true, 'Accepted, and the projections are rebuilt. Restart every server.');
}

function affectedBy(loss: Loss): Affected {
  const { streams, conversationId, revision, lostEvents, unreadable, unreadableReceipts, mustBeDeleted } =
    loss;
  return {
    tenant: streams.tenant,
    conversationId,
    streamName: streams.events.name,
    revision,
    lostEvents,
    erased: unreadable.length + unreadableReceipts.length,
    toSetAgain: loss.toSetAgain,
    deleted: mustBeDeleted,
  };
}

function findingsText({ behind, conversations, unknownStreams }: Findings): string {
  const causes = { log: 'The log is behind the database.', database: 'The database is behind the log.' };
  const ifNone = 'No conversation that the database knows has lost anything.';
  const listing = table(conversations, { ...nameColumns, loss: lossText }, ifNone);
  const unknown = `${count(unknownStreams.length, 'conversation')} that began after the database's backup cannot be read or named.`;
  return [
    behind && causes[behind],
    listing,
    unknownStreams.length > 0 && unknown,
    toSetAgainText(conversations),
  ]
    .filter(Boolean)
    .join('\n');
}

function toSetAgainText(conversations: readonly Affected[]): string | undefined {
  const namesOf = ({ toSetAgain: { fields, pinIds } }: Affected): string =>
    [...fields, ...pinIds.map((pinId) => `pin ${pinId}`)].join(', ');
  const rows = conversations.filter((row) => namesOf(row) !== '');
  if (rows.length === 0) return undefined;
  const warning =
    'These are erased whole, even where only a part was redacted. Set them again if they still apply:';
  return `${warning}\n${table(rows, { ...nameColumns, erased: namesOf })}`;
}

function lossText({ revision, lostEvents, erased, deleted }: Affected): string {
  if (deleted) return 'its keys are gone, so it is deleted';
  const events = revision === 0 ? 'all its events' : `its events after revision ${revision}`;
  const parts = [
    lostEvents === 'yes' && `lost ${events}`,
    lostEvents === 'maybe' && `may have lost ${events}`,
    erased > 0 && `${count(erased, 'text has', 'texts have')} no key, and will be erased`,
  ];
  return parts.filter(Boolean).join('; ');
}
