import { describe, expect, it } from 'vitest';
import { sourcesOf } from '../summaries/sources.js';
import {
  append,
  assistant,
  edit,
  invalidate,
  redactTurns,
  repairContents,
  summarize,
  summaryOf,
  turns,
  user,
} from '../testing/commands.js';
import { given, Past, type Step } from '../testing/given.js';
import { type CheckWords, checksOn, retireCase } from './cases.js';
import { decideRepair, operatorTextPublished } from './decide-repair.js';
import { endRepairs } from './end-repair.js';
import { QuoteSearch } from './quote-search.js';
import { expectRepairable } from './start-repair.js';

const rule = 'Never deploy on Fridays.';
const history = append(user(rule), assistant('Understood.'), ...turns(2, 3));
const [firstLeaf, secondLeaf, rollUp, repairId] = [7, 8, 9, 10];
const rollUpOptions = { inputIds: [firstLeaf, secondLeaf] };
/** Its summaries have lost the rule. */
const tree = [history, summarize(1, 1), summarize(2, 2), summarize(1, 2, rollUpOptions)];

interface Request {
  mustInclude?: string[];
  mustNotInclude?: string[];
  cascade?: boolean;
  hasText?: boolean;
  expectedSummaryRevision?: number;
  summaryTokens?: number;
  /** The conversation as it was when the quotes were looked for. */
  searched?: Past;
}

function repair(summaryId: number, request: Request = {}): Step {
  const { mustInclude = [], mustNotInclude = [], cascade = true, hasText = false } = request;
  return (past) => {
    const { state } = past;
    const summary = state.summaries.get(summaryId)!;
    const searched = request.searched ?? past;
    const search = new QuoteSearch(searched.state, summary, mustInclude);
    for (const { turn, messages } of search.turns())
      for (const { revision } of messages) search.read(turn, revision, searched.messages.get(revision)!);
    const content = { reason: 'It is wrong.', mustInclude, mustNotInclude };
    const asked = { summary, content, quotes: search.sources(), cascade, hasText };
    expectRepairable(state, summary, request.expectedSummaryRevision);
    const texts = {
      earlierWords: new Map(
        state.summaries.all().map((one) => [one.summaryId, wordsOn(past, one.summaryId)]),
      ),
      inputs: state.summaries
        .inputsOf(summary)
        .map(({ current }) => JSON.parse(past.contentOf(current.revision)!)),
    };
    return decideRepair(state, asked, texts, request.summaryTokens ?? 100);
  };
}

/** What the cases of earlier repairs ask of a summary. */
function wordsOn(past: Past, summaryId: number): CheckWords {
  const contents = repairContents(past);
  const checks = checksOn(past.state, past.state.summaries.get(summaryId)!);
  return {
    mustInclude: checks.flatMap(({ repairId: id, quotes }) =>
      quotes.map(({ turn, role, index }) => ({ turn, role, quote: contents.get(id)!.mustInclude[index]! })),
    ),
    mustNotInclude: checks.flatMap((check) =>
      check.forbids ? contents.get(check.repairId)!.mustNotInclude : [],
    ),
  };
}

const end: Step = ({ state }) => endRepairs(state);
const rebuildLeaf = summarize(1, 1, { summaryId: firstLeaf, text: rule });
const rebuildRollUp = summarize(1, 2, { summaryId: rollUp, text: rule, ...rollUpOptions });
const started = [...tree, repair(firstLeaf, { mustInclude: [rule], mustNotInclude: ['Answer'] })];
const repaired = [...started, rebuildLeaf, rebuildRollUp, end];
const failure: Step = {
  type: 'SummarizingFailed',
  data: { summaryId: firstLeaf, firstTurn: 1, lastTurn: 1, code: 'timeout', retryAt: 0 },
};

describe('starting a repair', () => {
  it('records where each quote was said, and plans to rebuild the summary and its dependents', () => {
    const { summaries } = given(...tree)
      .when(repair(firstLeaf, { mustInclude: [rule], mustNotInclude: ['Mondays'] }))
      .thenEvents({
        type: 'RepairStarted',
        origins: [firstLeaf],
        plan: [firstLeaf, rollUp],
        quotes: [{ turn: 1, source: 1, role: 'user' }],
        forbiddenCount: 1,
        content: { reason: 'It is wrong.', mustInclude: [rule], mustNotInclude: ['Mondays'] },
      });
    expect(summaries.rebuildable()).toMatchObject([{ summaryId: firstLeaf }, { summaryId: rollUp }]);
  });

  it('credits a quote to the user who first said it, not to a reply with the same words', () => {
    given(append(assistant(rule), user(rule), user(rule)), summarize(1, 3))
      .when(repair(4, { mustInclude: [rule] }))
      .thenEvents({ type: 'RepairStarted', quotes: [{ turn: 2, source: 2, role: 'user' }] });
  });

  it('begins at the leaf that lost a quote, where the roll-up is named', () => {
    given(...tree)
      .when(repair(rollUp, { mustInclude: [rule] }))
      .thenEvents({ type: 'RepairStarted', origins: [rollUp, firstLeaf], plan: [firstLeaf, rollUp] });
  });

  it('leaves alone a leaf that still holds the quote', () => {
    given(history, summarize(1, 1, { text: rule }), summarize(2, 2), summarize(1, 2, rollUpOptions))
      .when(repair(rollUp, { mustInclude: [rule] }))
      .thenEvents({ type: 'RepairStarted', origins: [rollUp], plan: [rollUp] });
  });

  it('also rebuilds an input that a command had invalidated', () => {
    given(...tree, invalidate(secondLeaf))
      .when(repair(rollUp))
      .thenEvents({ type: 'RepairStarted', plan: [secondLeaf, rollUp] });
  });

  it('plans only the summary itself for a rebuild', () => {
    given(...tree)
      .when(repair(firstLeaf, { cascade: false }))
      .thenEvents({ type: 'RepairStarted', plan: [firstLeaf] });
  });

  it("publishes an operator's text as the next revision", () => {
    given(...tree, repair(firstLeaf, { hasText: true }))
      .when(({ state }) => {
        const target = state.summaries.get(firstLeaf)!;
        return operatorTextPublished({ target, sources: sourcesOf(state, target) }, summaryOf(rule));
      })
      .thenEvents({
        type: 'SummaryPublished',
        summaryId: firstLeaf,
        author: 'operator',
        content: { text: rule },
      });
  });
});

describe('a repair is refused', () => {
  it('for a quote that is not in the turns of the summary', () => {
    given(...tree)
      .when(repair(secondLeaf, { mustInclude: ['Question 2', rule] }))
      .thenRefused('invalid_request', 'mustInclude[1]: is not in turns 2 to 2. Quote a source turn exactly');
  });

  it('for a quote from an erased turn', () => {
    given(...tree, redactTurns([1]))
      .when(repair(rollUp, { mustInclude: [rule] }))
      .thenRefused('invalid_request', 'is not in turns 1 to 2, some of which are erased');
  });

  it('for a quote whose message was edited after it was found', () => {
    given(...tree, edit(1, user('Deploy any day.')))
      .when(repair(firstLeaf, { mustInclude: [rule], searched: new Past(tree) }))
      .thenRefused('source_changed', 'Turn 1 changed just now.');
  });

  it('for quotes that do not fit in a summary', () => {
    given(...tree)
      .when(repair(firstLeaf, { mustInclude: [rule], summaryTokens: 5 }))
      .thenRefused('invalid_request', 'the quotes need 10 tokens, and a summary may have 5');
  });

  it('for quotes that do not fit in a dependent, beside those of an earlier repair', () => {
    const tight = repair(secondLeaf, { mustInclude: ['Question 2'], summaryTokens: 10 });
    given(...tree)
      .when(tight)
      .thenEvents({ type: 'RepairStarted' });
    given(...repaired)
      .when(tight)
      .thenRefused('invalid_request', 'mustInclude: with those of earlier repairs');
  });

  it('for forbidding, in any case, part of a quote that it or an earlier repair requires', () => {
    given(...tree)
      .when(repair(firstLeaf, { mustInclude: [rule], mustNotInclude: ['FRIDAYS'] }))
      .thenRefused('invalid_request', 'mustNotInclude: forbids part of a quote from turn 1');
    given(...repaired)
      .when(repair(rollUp, { mustNotInclude: ['fridays'] }))
      .thenRefused('invalid_request', 'mustNotInclude: forbids part of a quote from turn 1');
  });

  it('but not for forbidding words that only a dependent must quote', () => {
    given(...repaired)
      .when(repair(secondLeaf, { mustNotInclude: ['Fridays'] }))
      .thenEvents({ type: 'RepairStarted' });
  });

  it('for a summary that is at another revision than the caller expects', () => {
    given(...repaired)
      .when(repair(firstLeaf, { expectedSummaryRevision: 1 }))
      .thenRefused('revision_conflict', 'The summary is at revision 2, not 1.');
  });

  it('while another repair is rebuilding the summary', () => {
    given(...started)
      .when(repair(rollUp))
      .thenRefused('revision_conflict', 'Repair rep_t_10 is rebuilding this summary.');
  });

  it.each([{ cascade: false }, { hasText: true }])('with %o, where an input is invalid', (request) => {
    given(...tree, invalidate(firstLeaf))
      .when(repair(rollUp, request))
      .thenRefused('source_changed', 'Its input sum_t_7 is invalid.');
  });
});

describe('ending a repair', () => {
  it('waits while a planned summary can still be rebuilt', () => {
    given(...started, rebuildLeaf)
      .when(end)
      .thenNothing();
  });

  it('succeeds once all are rebuilt', () => {
    const { repairs } = given(...started, failure, rebuildLeaf, rebuildRollUp)
      .when(end)
      .thenEvents({ type: 'RepairEnded', repairId, status: 'succeeded', missingTurns: [] });
    expect(repairs.get(repairId)).toMatchObject({
      attempts: 2,
      rebuilt: [
        { summaryId: firstLeaf, summaryRevision: 2 },
        { summaryId: rollUp, summaryRevision: 2 },
      ],
    });
  });

  it('fails at the fourth failure of one summary', () => {
    given(...started, failure, failure, failure)
      .when(end)
      .thenNothing();
    given(...started, failure, failure, failure, failure)
      .when(end)
      .thenEvents({ type: 'RepairEnded', status: 'failed' });
  });

  it('is incomplete where source turns are erased', () => {
    given(...started, redactTurns([1]), rebuildRollUp)
      .when(end)
      .thenEvents({ type: 'RepairEnded', status: 'incomplete', missingTurns: [[1, 1]] });
  });
});

describe('the case that a repair leaves', () => {
  const retire: Step = ({ state }) => retireCase(state, 'rep_t_10');
  const none = { mustInclude: [], mustNotInclude: [] };

  it('requires its quotes of every summary over their turns, and forbids only in the one repaired', () => {
    const past = new Past(repaired);
    const mustInclude = [{ turn: 1, role: 'user', quote: rule }];
    expect(wordsOn(past, firstLeaf)).toEqual({ mustInclude, mustNotInclude: ['Answer'] });
    expect(wordsOn(past, rollUp)).toEqual({ mustInclude, mustNotInclude: [] });
    expect(wordsOn(past, secondLeaf)).toEqual(none);
  });

  it('stops requiring a quote once its message is edited', () => {
    expect(wordsOn(new Past([...repaired, edit(1, user('Deploy any day.'))]), rollUp)).toEqual(none);
  });

  it('asks nothing where the repair failed', () => {
    expect(wordsOn(new Past([...started, failure, failure, failure, failure, end]), firstLeaf)).toEqual(none);
  });

  it('asks nothing once it is retired, and is retired only once', () => {
    expect(wordsOn(new Past([...repaired, retire]), firstLeaf)).toEqual(none);
    given(...repaired, retire)
      .when(retire)
      .thenNothing();
  });

  it('cannot be retired under an unknown id', () => {
    given(...tree)
      .when(retire)
      .thenRefused('not_found', 'no such repair');
  });
});
