import type { Turnlog } from '#client';
import { connect } from '../terminal/command.js';
import { withProgress } from '../terminal/output.js';
import { stopSignal } from '../terminal/stop-signal.js';
import { withTemporaryServer } from '../terminal/temporary.js';
import type { EvalOptions } from './options.js';
import { PromptFolder } from './prompts/prompt-folder.js';
import { expectMayErase, type Run } from './prompts/scratch-conversation.js';

/** Gives `work` a server to measure, and shows its progress. */
export async function withRun<Result>(
  options: EvalOptions,
  work: (run: Run) => Promise<Result>,
): Promise<Result> {
  const promptFolder = options.prompts === undefined ? undefined : await PromptFolder.open(options.prompts);
  // From here on, Ctrl-C does not exit until the conversation and the temporary database are removed.
  const stop = new AbortController();
  void stopSignal().then(() => stop.abort(new Error('Stopped before the end.')));
  const measure = (turnlog: Turnlog): Promise<Result> =>
    withProgress('Evaluating', async (onProgress) => {
      await expectMayErase(turnlog);
      return work({ turnlog, settings: options.settings, promptFolder, signal: stop.signal, onProgress });
    });
  const running =
    options.url === undefined
      ? withTemporaryServer('eval', testedVariables(), measure)
      : measure(connect(options));
  // After a failure, calls to the model may still be under way.
  return running.finally(() => stop.abort());
}

/** The summarizer and the embedder are what is tested, so their settings are the user's. */
function testedVariables(): NodeJS.ProcessEnv {
  const isTested = ([name]: [string, unknown]): boolean => /^TURNLOG_(?:SUMMARIZER|EMBEDDER)/.test(name);
  return Object.fromEntries(Object.entries(process.env).filter(isTested));
}
