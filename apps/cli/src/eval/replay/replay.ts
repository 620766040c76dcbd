import type { Case } from '../cases/case.js';
import { holdsWhole } from '../prompts/holds.js';
import { type Prompt, type Setup, textOf } from '../prompts/prompt.js';
import { type Run, ScratchConversation } from '../prompts/scratch-conversation.js';
import { type Share, shareOf, sumOf } from '../prompts/share.js';
import { spread } from '../prompts/spread.js';
import { defectsOf, reusedTokens } from './check-prompt.js';
import { FileTracker } from './files.js';
import { amongOthers, type OtherConversations } from './other-conversations.js';
import { type Step, stepsOf } from './steps.js';

/** For each conversation and setup, beside the broken ones. A long replay has thousands, nearly all alike. */
const writtenPrompts = 20;

/** What one prompt of a replay held. */
export interface StepResult {
  readonly setup: Setup;
  readonly caseId: string;
  readonly caseIndex: number;
  /** From 1. */
  readonly step: number;
  /** Absent where the budget was too small for any prompt. */
  readonly tokens?: number;
  /** Whether the conversation had outgrown the budget. Until then, prefix reuse is easy. */
  readonly isOverBudget: boolean;
  /** In tokens. The first prompt of a conversation has nothing to reuse, and is not counted. */
  readonly prefixReuse: Share;
  readonly hasMemories: boolean;
  readonly defects: readonly string[];
  readonly changedFiles: NamedFiles;
  readonly nextFiles: NamedFiles;
}

export interface NamedFiles extends Share {
  readonly missing: readonly string[];
}

interface Replaying {
  readonly setups: readonly Setup[];
  readonly joined: boolean;
  /** Makes each conversation one of several that a user has. */
  readonly othersOf?: (tested: Case) => OtherConversations;
}

/** Sends each conversation to the server as it happened, and asks for a prompt before each reply. */
export async function replay(
  run: Run,
  cases: readonly Case[],
  { setups, joined, othersOf }: Replaying,
): Promise<StepResult[]> {
  const results: StepResult[] = [];
  for (const [position, tested] of cases.entries()) {
    const steps = stepsOf(tested.history, { joined });
    const written = new Set(spread(steps, writtenPrompts));
    const files = new FileTracker();
    const previous = new Map<Setup, Prompt | undefined>();

    const takeStep = async (scratch: ScratchConversation, step: Step, index: number): Promise<void> => {
      run.onProgress(
        `conversation ${position + 1} of ${cases.length}${joined ? ' as one turn' : ''}, step ${index + 1} of ${steps.length}`,
      );
      await scratch.append(step.added, step.sentAt);
      for (const message of step.added) files.add(message);
      for (const setup of setups) {
        const query = setup.query ? step.request.spokenText : undefined;
        const prompt = await scratch.prompt(setup, { query, previous: previous.get(setup) });
        const result = {
          setup,
          caseId: tested.id,
          caseIndex: tested.index,
          step: index + 1,
          isOverBudget: step.historyTokens > setup.budget,
          ...measure(prompt, { step, files, budget: setup.budget }),
          prefixReuse: prompt && index > 0 ? prefixReuse(prompt, previous.get(setup)) : shareOf(0, 0),
        };
        results.push(result);
        previous.set(setup, prompt);
        if (prompt && (written.has(step) || result.defects.length > 0)) {
          const name = `${joined ? 'joined-' : ''}step-${index + 1}`;
          await run.promptFolder?.write(prompt, { tested, setup, name, query, faults: faultsOf(result) });
        }
      }
    };
    await amongOthers(run, { caseId: tested.id, others: othersOf?.(tested) }, (ownRun, stepOthers) =>
      ScratchConversation.use(ownRun, tested.id, async (scratch) => {
        for (const [index, step] of steps.entries()) {
          await takeStep(scratch, step, index);
          await stepOthers();
        }
      }),
    );
  }
  return results;
}

function prefixReuse(prompt: Prompt, previous: Prompt | undefined): Share {
  return shareOf(
    reusedTokens(prompt, previous),
    sumOf(prompt.messages, ({ tokens }) => tokens),
  );
}

function measure(
  prompt: Prompt | undefined,
  { step, files, budget }: { step: Step; files: FileTracker; budget: number },
): Pick<StepResult, 'tokens' | 'hasMemories' | 'defects' | 'changedFiles' | 'nextFiles'> {
  const text = prompt && files.used.size > 0 ? textOf(prompt.messages) : '';
  const named = (wanted: readonly string[]): NamedFiles => {
    // Call arguments are JSON, where each backslash of a Windows path is doubled.
    const missing = wanted.filter(
      (file) => !holdsWhole(text, file) && !holdsWhole(text, JSON.stringify(file).slice(1, -1)),
    );
    return { ...shareOf(wanted.length - missing.length, wanted.length), missing };
  };
  return {
    tokens: prompt?.tokens,
    hasMemories: prompt?.hasMemories ?? false,
    defects: prompt ? defectsOf(prompt, budget, step.request) : [],
    changedFiles: named([...files.changed]),
    nextFiles: named(files.usedAgainBy(step.reply)),
  };
}

/** One line for each thing that the prompt got wrong. */
export function faultsOf({ tokens, defects, changedFiles, nextFiles }: StepResult): string[] {
  if (tokens === undefined) return ['no prompt fitted the budget'];
  return [
    ...defects.map((defect) => `broken: ${defect}`),
    ...changedFiles.missing.map((file) => `changed, and not named: ${file}`),
    ...nextFiles.missing.map((file) => `used next, and not named: ${file}`),
  ];
}
