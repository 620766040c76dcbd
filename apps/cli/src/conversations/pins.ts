import type { Command } from 'commander';
import { collect } from '#contracts';
import {
  clientCommand,
  type ClientOptions,
  connect,
  type PastOptions,
  positiveNumber,
  withPastOptions,
} from '../terminal/command.js';
import { report, reportList } from '../terminal/output.js';

type PinOptions = ClientOptions & { readonly turn?: number; readonly expectedRevision?: number };

export function addPinCommands(program: Command): void {
  const list = clientCommand(program, 'pins <conversation>', {
    summary: 'List the texts that are pinned to every prompt',
    examples: ['pins chat-42'],
  });
  withPastOptions(list).action(async (conversationId: string, options: ClientOptions & PastOptions) => {
    const { at, atRevision } = options;
    const pins = await collect(connect(options).all('listPins', { conversationId, at, atRevision }));
    const listing = { name: 'pins', rows: pins, ifEmpty: 'No pins.' };
    reportList(options, listing, {
      pin: (pin) => pin.pinId,
      turn: (pin) => pin.sourceTurn,
      tokens: (pin) => pin.tokens,
      text: (pin) => pin.text,
    });
  });

  clientCommand(program, 'pin <conversation> <text>', {
    summary: 'Pin a text',
    examples: ['pin chat-42 "Production needs approval." --turn 1'],
  })
    .option('--turn <turn>', 'the turn that it comes from', positiveNumber)
    .option(
      '--expected-revision <n>',
      'refuse if the pins or the earlier history have changed since this revision',
      positiveNumber,
    )
    .action(async (conversationId: string, text: string, options: PinOptions) => {
      const { turn: sourceTurn, expectedRevision } = options;
      const pin = await connect(options).addPin({ conversationId, text, sourceTurn, expectedRevision });
      report(options, pin, () => `Pinned as ${pin.pinId}.`);
    });

  clientCommand(program, 'unpin <conversation> <pin>', {
    summary: 'Remove a pin',
    examples: ['unpin chat-42 PIN_ID'],
  }).action(async (conversationId: string, pinId: string, options: ClientOptions) => {
    const removed = await connect(options).removePin({ conversationId, pinId });
    report(options, removed, () => `Removed ${removed.pinId}.`);
  });
}
