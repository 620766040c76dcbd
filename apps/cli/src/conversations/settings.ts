import { type Command, InvalidArgumentError } from 'commander';
import type { Turnlog } from '#client';
import type { Settings, SettingsPatch } from '#contracts';
import { clientCommand, type ClientOptions, connect } from '../terminal/command.js';
import { report } from '../terminal/output.js';
import { fields } from '../terminal/table.js';
import { tryParseJson } from '../terminal/text.js';

export function addSettingsCommand(program: Command): void {
  clientCommand(program, 'settings [conversation]', {
    summary: "Show or change a conversation's settings, or the tenant's defaults",
    details: 'A value is JSON or a bare word, and null restores the default.',
    examples: [
      'settings --set userMemory=true',
      'settings chat-42 --set userMemory=false --set budget=8000',
      'settings chat-42 --set userMemory=null',
    ],
  })
    .option('--set <name=value>', 'change a setting; may be given several times', patchWith)
    .action(async (conversationId: string | undefined, options: ClientOptions & { set?: SettingsPatch }) => {
      const turnlog = connect(options);
      const settings = await (conversationId === undefined
        ? tenantSettings(turnlog, options.set)
        : conversationSettings(turnlog, conversationId, options.set));
      report(options, settings, () => fields(settingTexts(settings)));
    });
}

export function settingTexts(settings: Settings): Record<string, string> {
  return Object.fromEntries(
    Object.entries(settings).map(([name, value]) => [
      name,
      typeof value === 'string' ? value : JSON.stringify(value),
    ]),
  );
}

function tenantSettings(turnlog: Turnlog, patch: SettingsPatch | undefined): Promise<Settings> {
  return patch ? turnlog.putSettings(patch) : turnlog.getSettings();
}

async function conversationSettings(
  turnlog: Turnlog,
  conversationId: string,
  patch: SettingsPatch | undefined,
): Promise<Settings> {
  // Read first, because a write to a misspelt id would create that conversation and seem to succeed.
  const found = await turnlog.getConversation({ conversationId });
  return (patch ? await turnlog.putConversation({ conversationId, settings: patch }) : found).settings;
}

/** The server checks the names and the values. */
function patchWith(assignment: string, earlier: SettingsPatch = {}): SettingsPatch {
  const [, name, text] = /^(\w+)=(.+)$/s.exec(assignment) ?? [];
  if (!name || !text) throw new InvalidArgumentError('Expected name=value, as in userMemory=true.');
  const value = tryParseJson(text);
  return { ...earlier, [name]: value === undefined ? text : value };
}
