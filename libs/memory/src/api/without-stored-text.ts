import type { OperationName, RequestOf } from '#contracts';
import type { AnswerOf } from './call.js';

type Trims = {
  readonly [Name in OperationName]?: (answer: AnswerOf<Name>, request: RequestOf<Name>) => AnswerOf<Name>;
};

/** The summarizer's error can quote its sources, and the quotes are respelled as they were said. */
const repair: Trims['repairSummary'] = (answer, { reason, mustInclude = [], mustNotInclude = [] }) => ({
  ...answer,
  reason,
  mustInclude,
  mustNotInclude,
  error: answer.error && 'An attempt failed. A key with the scope "read" can see why.',
});

/** The commands whose answers hold stored text. Each keeps its shape, and whatever the request itself said. */
const trims: Trims = {
  putConversation: (answer, { userId, metadata, instructions }) => ({
    ...answer,
    userId: userId ?? undefined,
    metadata: metadata ?? undefined,
    instructions: instructions ?? undefined,
    failures: [],
  }),
  addPin: (answer, { text }) => ({ ...answer, text }),
  compact: ({ done }) => ({ summaries: [], failures: [], done }),
  publishSummary: (answer, { text }) => ({ ...answer, text, reason: undefined, constraints: [], facts: [] }),
  repairSummary: repair,
  rebuildSummary: repair,
  runCases: (answer) => ({
    ...answer,
    results: answer.results.map((result) => ({
      ...result,
      mustInclude: [],
      mustNotInclude: [],
      problems: [],
    })),
  }),
};

/** The answer as a caller without the scope `read` may see it. */
export function withoutStoredText<Name extends OperationName>(
  name: Name,
  answer: AnswerOf<Name>,
  request: RequestOf<Name>,
): AnswerOf<Name> {
  return trims[name]?.(answer, request) ?? answer;
}
