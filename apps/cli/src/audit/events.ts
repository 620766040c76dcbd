import type { Command } from 'commander';
import type { Item } from '#client';
import { collect, writeJson } from '#contracts';
import { clientCommand, type ClientOptions, connect, wholeNumber } from '../terminal/command.js';
import { print, printJson } from '../terminal/output.js';
import { excerpt, oneLine } from '../terminal/text.js';

type EventsOptions = ClientOptions & { readonly from?: number; readonly follow?: boolean };
type AnyEvent = Item<'listEvents'> | Item<'listTenantEvents'>;

export function addEventsCommands(program: Command): void {
  withEventOptions(
    clientCommand(program, 'events <conversation>', {
      summary: 'List the events of the log, or follow them',
      examples: ['events chat-42 --from 100', 'events chat-42 --follow --json'],
    }),
  ).action((conversationId: string, options: EventsOptions) => {
    const turnlog = connect(options);
    const request = { conversationId, fromRevision: options.from };
    const events = options.follow ? turnlog.followEvents(request) : turnlog.all('listEvents', request);
    return printEvents(options, events, ({ data }) => excerpt(writeJson(data), 60));
  });

  withEventOptions(
    clientCommand(program, 'feed', {
      summary: "List the whole tenant's failures, repairs, erasures and sweeps, or follow them",
      examples: ['feed', 'feed --from 120 --follow --json'],
    }),
  ).action((options: EventsOptions) => {
    const turnlog = connect(options);
    const request = { fromRevision: options.from };
    const events = options.follow
      ? turnlog.followTenantEvents(request)
      : turnlog.all('listTenantEvents', request);
    return printEvents(options, events, ({ conversationId, data }) =>
      JSON.stringify({ conversationId, ...data }),
    );
  });
}

function withEventOptions(command: Command): Command {
  return command
    .option('--from <revision>', 'the first revision', wholeNumber)
    .option('-f, --follow', 'go on printing new events; with --json, one on each line');
}

async function printEvents<Event extends AnyEvent>(
  options: EventsOptions,
  events: AsyncIterable<Event>,
  dataOf: (event: Event) => string,
): Promise<void> {
  if (options.json && !options.follow) return printJson({ events: await collect(events) });
  let shown = 0;
  for await (const event of events) {
    const { revision, recordedAt, actor, type } = event;
    if (!options.json && shown++ === 0) print(row('REVISION', 'RECORDED', 'ACTOR', 'TYPE', 'DATA'));
    print(options.json ? writeJson(event) : row(String(revision), recordedAt, actor, type, dataOf(event)));
  }
  if (shown === 0 && !options.json) print('No events.');
}

/** The widths are fixed, because rows are printed as they come. */
function row(revision: string, time: string, actor: string, type: string, data: string): string {
  return oneLine([revision.padStart(8), time.padEnd(24), actor.padEnd(12), type.padEnd(22), data].join('  '));
}
