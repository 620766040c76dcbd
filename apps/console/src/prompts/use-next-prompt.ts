import type { UseQueryResult } from '@tanstack/react-query';
import type { Request } from '#client';
import { hasErrorCode } from '#contracts';
import { useChat, useChatQuery } from '../api/chat.js';
import type { ShownPrompt } from './prompt-body.js';

export type PromptChoices = Pick<Request<'buildContext'>, 'budget' | 'strategy' | 'model' | 'format'>;

/** The budget that `explain` assumes if there is no recorded prompt and no budget in the settings. */
const assumedBudget = 4000;

/** The options with which the app asks for prompts: those of its last recorded one, or else the settings. */
export function useAppPromptChoices(): UseQueryResult<PromptChoices> {
  const { budget = assumedBudget, strategy, model } = useChat().conversation.settings;
  return useChatQuery(['usualChoices'], async (api, options): Promise<PromptChoices> => {
    const page = await api.listReceipts({ newestFirst: true, limit: 1 }, options).catch((error: unknown) => {
      // A key that may not audit can still preview.
      if (hasErrorCode(error, 'forbidden')) return undefined;
      throw error;
    });
    const last = page?.receipts[0];
    if (!last) return { budget, strategy, model };
    return { budget: last.budget, strategy: last.strategy, model: last.model, format: last.format };
  });
}

/** A preview, which leaves no receipt. */
export function useNextPrompt(choices: PromptChoices): UseQueryResult<ShownPrompt> {
  return useChatQuery(
    ['nextPrompt', choices],
    (api, options): Promise<ShownPrompt> => api.buildContext({ ...choices, record: false }, options),
    { staleTime: Infinity },
  );
}
