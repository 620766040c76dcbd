import { createRequire } from 'node:module';
import { Command } from 'commander';
import { addEraseCommands } from './audit/erase.js';
import { addEventsCommands } from './audit/events.js';
import { addExportCommands } from './audit/export.js';
import { addReplayCommands } from './audit/replay.js';
import { addVerifyCommand } from './audit/verify.js';
import { addConversationsCommand, addShowCommand } from './conversations/conversations.js';
import { addForkCommand } from './conversations/fork.js';
import { addPinCommands } from './conversations/pins.js';
import { addPromptCommand } from './conversations/prompt.js';
import { addSearchCommand } from './conversations/search.js';
import { addSettingsCommand } from './conversations/settings.js';
import { addAppendCommand, addTurnsCommand } from './conversations/turns.js';
import { addDemoCommand } from './demo/demo.js';
import { addEvalCommand } from './eval/eval.js';
import { addImportCommand } from './import/import.js';
import { addKeysCommand } from './keys/keys.js';
import { addMcpCommand } from './mcp.js';
import { addMemoriesCommand } from './memories/memories.js';
import { addServeCommand } from './serve.js';
import { addAcceptLossCommand } from './store/accept-loss.js';
import { addErasuresCommands } from './store/erasures.js';
import { addTransferCommands } from './store/transfer.js';
import { addDiagnoseCommands } from './summaries/diagnose.js';
import { addRepairCommands } from './summaries/repair.js';
import { addCompactCommand, addSummariesCommand } from './summaries/summaries.js';
import { addCasesCommand, addUpgradeCommand } from './summaries/summarizer-changes.js';
import { addSweepCommand } from './sweeps/sweep.js';
import { escapeControls } from './terminal/text.js';
import { addFailingCommand, addStreamCommand } from './usage/failing.js';
import { addUsageCommand } from './usage/usage.js';

const { version } = createRequire(import.meta.url)('turnlog/package.json') as { version: string };

const epilogue = `
Start with "turnlog demo". Each command's --help has examples.
Commands reach the server at TURNLOG_URL, with the key in TURNLOG_API_KEY.

Exit codes: 0 done, 1 a check or the work failed, 2 bad usage, 3 not found,
4 conflict, 5 not allowed, 6 server unavailable, 7 any other error.`;

/** Every command. Those that need the server's code import it only when they run. */
export function createProgram(asJson: boolean): Command {
  const program = new Command('turnlog')
    .description('Conversation memory that can be audited and repaired.')
    .version(version)
    .exitOverride()
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .configureOutput({ outputError: (text, write) => asJson || write(escapeControls(text)) })
    .addHelpText('after', epilogue);

  program.commandsGroup('Run:');
  addServeCommand(program);
  addDemoCommand(program);
  addMcpCommand(program);

  program.commandsGroup('Conversations:');
  addConversationsCommand(program);
  addShowCommand(program);
  addTurnsCommand(program);
  addAppendCommand(program);
  addPromptCommand(program);
  addSearchCommand(program);
  addPinCommands(program);
  addForkCommand(program);
  addMemoriesCommand(program);
  addSettingsCommand(program);
  addImportCommand(program);

  program.commandsGroup('Summaries and repair:');
  addSummariesCommand(program);
  addCompactCommand(program);
  addDiagnoseCommands(program);
  addRepairCommands(program);
  addSweepCommand(program);
  addCasesCommand(program);
  addUpgradeCommand(program);
  addEvalCommand(program);

  program.commandsGroup('Audit and erasure:');
  addEventsCommands(program);
  addReplayCommands(program);
  addVerifyCommand(program);
  addExportCommands(program);
  addEraseCommands(program);

  program.commandsGroup('Operate:');
  addUsageCommand(program);
  addFailingCommand(program);
  addStreamCommand(program);
  addKeysCommand(program);
  addTransferCommands(program);
  addErasuresCommands(program);
  addAcceptLossCommand(program);

  return program;
}
