import type { Command } from 'commander';
import type { Item } from '#client';
import { collect } from '#contracts';
import { clientCommand, type ClientOptions, connect, wholeNumber } from '../terminal/command.js';
import { print, printJson } from '../terminal/output.js';
import { excerpt, oneLine } from '../terminal/text.js';

export function addEventsCommand(program: Command): void {
  clientCommand(program, 'events <conversation>', {
    summary: 'List the events of the log, or follow them',
    examples: ['events chat-42 --from 100', 'events chat-42 --follow --json'],
  })
    .option('--from <revision>', 'the first revision', wholeNumber)
    .option('-f, --follow', 'go on printing new events; with --json, one on each line')
    .action(async (conversationId: string, options: ClientOptions & { from?: number; follow?: boolean }) => {
      const turnlog = connect(options);
      const request = { conversationId, fromRevision: options.from };
      const events = options.follow ? turnlog.followEvents(request) : turnlog.all('listEvents', request);
      if (options.json && !options.follow) return printJson({ events: await collect(events) });
      let shown = 0;
      for await (const event of events) {
        if (!options.json && shown++ === 0) print(row('REVISION', 'RECORDED', 'ACTOR', 'TYPE', 'DATA'));
        print(options.json ? JSON.stringify(event) : eventRow(event));
      }
      if (shown === 0 && !options.json) print('No events.');
    });
}

function eventRow({ revision, recordedAt, actor, type, data }: Item<'listEvents'>): string {
  return row(String(revision), recordedAt, actor, type, excerpt(JSON.stringify(data), 60));
}

/** The widths are fixed, because rows are printed as they come. */
function row(revision: string, time: string, actor: string, type: string, data: string): string {
  return oneLine([revision.padStart(8), time.padEnd(24), actor.padEnd(12), type.padEnd(22), data].join('  '));
}
