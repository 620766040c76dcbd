import { isDeepStrictEqual } from 'node:util';
import { fromRuns, type Runs } from '#conversation';
import { counterFor, Draft, type RenderedPrompt, renderPrompt } from '#messages';
import { contentOf } from '../request.js';
import { revisionsIn, revisionsOf, type Selection } from '../selection/selection.js';
import { renderers } from './renderers.js';
import { frameOf, itemsInOrder, type RenderRequest } from './shared/items.js';
import { blockNote } from './v3/borrowed-wording.js';
import { partsV4, renderV4 } from './v4/render.js';

/** All of a prompt before its latest turn and what was looked up for that turn. */
interface Prefix {
  readonly draft: Draft;
  /** What it was rendered from, beside its turns. */
  readonly basis: object;
  /** Of the messages of its turns. */
  readonly revisions: readonly number[];
  /** The turn that came after it. */
  readonly nextTurn: number;
}

/**
 * Renders one conversation's prompts exactly as renderer 4 does, but keeps the prefix of each. If the next
 * prompt starts the same way, only the rest of it is rendered. It holds text, and takes the text of a revision for
 * constant, so its owner must drop it at an erasure.
 */
export class PrefixRenderer {
  private prefix: Prefix | undefined;

  /** Undefined for a selection that names another renderer. */
  render(request: RenderRequest): RenderedPrompt | undefined {
    const { selection, contents } = request;
    if (renderers[selection.renderer] !== renderV4) return undefined;
    const basis = basisOf(request);
    const revisions = revisionsIn(selection.turns);
    const kept = this.prefix && continues(this.prefix, basis, revisions, request) ? this.prefix : undefined;
    // The draft grows in place, so it must not stay cached if a count throws midway.
    this.prefix = undefined;
    const unrendered = kept
      ? after(selection, kept.nextTurn, revisions.slice(kept.revisions.length))
      : selection;
    if (!selection.turns || !revisionsOf(unrendered).every((revision) => contents.has(revision)))
      return renderV4(request);

    const { format, tokenizer, rules = {} } = selection;
    const frame = frameOf(request, kept?.draft.target.counter ?? counterFor({ format, tokenizer, rules }));
    const draft = kept?.draft ?? new Draft({ format, counter: frame.counter, cache: frame.cache });
    const own = { ...request, selection: unrendered };
    const { prefix, rest } = itemsInOrder(own, partsV4(own));
    for (const item of prefix) draft.addItem(item, false);
    const cacheBreakpoint = selection.cacheBreakpoints;
    const rendered = renderPrompt({ ...frame, items: rest, prefix: { draft, cacheBreakpoint } });

    const nextTurn = selection.turns.at(-1)!.lastTurn;
    const last = revisions.findLastIndex((revision) => turnOf(request, revision) < nextTurn);
    // A carried change stands before the first message that followed it, which may not be in the prefix yet.
    const lastTurn = turnOf(request, revisions[last]);
    if (fromRuns(selection.carried ?? []).every((revision) => turnOf(request, revision) < lastTurn))
      this.prefix = { draft, basis, revisions: revisions.slice(0, last + 1), nextTurn };
    return rendered;
  }
}

/** 0 where there is no such message. */
function turnOf({ contents }: RenderRequest, revision = 0): number {
  return contentOf(contents, 'message', revision)?.turn ?? 0;
}

function basisOf({ selection, inputs, borrowedContents = new Map() }: RenderRequest): object {
  const { format, tokenizer, rules, dropsOldReasoning, cacheBreakpoints } = selection;
  const { instructions, pins, summaries, stubs, leftOut, carried, borrowed } = selection;
  return [
    [format, tokenizer, rules, dropsOldReasoning, cacheBreakpoints],
    [instructions, inputs.instructions, pins, summaries, stubs, leftOut, carried],
    // By their text, since an erasure in another conversation may have changed it.
    borrowed?.block.length ? blockNote(borrowed.block, borrowedContents) : undefined,
  ];
}

/** Whether a prompt holds the whole prefix, and goes on with a later turn. */
function continues(
  prefix: Prefix,
  basis: object,
  revisions: readonly number[],
  request: RenderRequest,
): boolean {
  return (
    turnOf(request, revisions[prefix.revisions.length]) >= prefix.nextTurn &&
    prefix.revisions.every((revision, index) => revision === revisions[index]) &&
    isDeepStrictEqual(prefix.basis, basis)
  );
}

/** The selection without its prefix. Summaries of a turn's parts stay, because they are rendered with that turn. */
function after(selection: Selection, firstTurn: number, revisions: readonly number[]): Selection {
  const { summaries, turns, borrowed } = selection;
  const runs: Runs = revisions.map((revision) => [revision, revision]);
  return {
    ...selection,
    instructions: undefined,
    pins: undefined,
    borrowed: borrowed && { ...borrowed, block: [] },
    summaries: summaries?.filter(({ span }) => span),
    carried: undefined,
    turns: [{ ...turns!.at(-1)!, firstTurn, revisions: runs }],
  };
}
