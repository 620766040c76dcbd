/**
 * What must stay in place on screen as pages come and go: the end, or a turn whose top is so far from the
 * scroller's. A turn without an offset was asked for, and is shown from its top or at its search hit.
 */
export type Anchor = { readonly turn: number; readonly offsetPx?: number } | 'end';

/** Scrolls to the anchor. `hitId` is the message that a search found. */
export function restore(scroller: HTMLElement, anchor: Anchor, hitId: string | undefined): void {
  const top = (anchor === 'end' ? undefined : scrollTopFor(scroller, anchor, hitId)) ?? scroller.scrollHeight;
  // Even a write of the same position would cut a smooth scroll short.
  if (Math.abs(scroller.scrollTop - top) >= 1) scroller.scrollTop = top;
}

/** The first turn in sight. */
export function anchorInSight(scroller: HTMLElement): { turn: number; offsetPx: number } | undefined {
  const { scrollTop } = scroller;
  const top = cardsOf(scroller).find((card) => card.offsetTop + card.offsetHeight > scrollTop + 1);
  return top && { turn: turnOf(top), offsetPx: top.offsetTop - scrollTop };
}

export function distanceToEnd({ scrollHeight, scrollTop, clientHeight }: HTMLElement): number {
  return scrollHeight - scrollTop - clientHeight;
}

function scrollTopFor(
  scroller: HTMLElement,
  { turn, offsetPx }: Exclude<Anchor, 'end'>,
  hitId: string | undefined,
): number | undefined {
  const card = cardsOf(scroller).find((one) => turnOf(one) >= turn);
  if (!card || turnOf(card) !== turn) return card?.offsetTop;
  // At another revision, or with its folds closed again, the turn may end before the offset.
  if (offsetPx !== undefined) return card.offsetTop - (-offsetPx < card.offsetHeight ? offsetPx : 0);

  const match = hitId === undefined ? undefined : bestMatchIn(card, hitId);
  const depthPx = match ? match.getBoundingClientRect().top - card.getBoundingClientRect().top : 0;
  return card.offsetTop + (depthPx < scroller.clientHeight * 0.6 ? 0 : depthPx - scroller.clientHeight / 3);
}

/** A hit by meaning or by date has no marked word, and then the message itself is the match. */
function bestMatchIn(card: HTMLElement, messageId: string): HTMLElement | undefined {
  const message = card.querySelector<HTMLElement>(`[data-message="${CSS.escape(messageId)}"]`);
  const marks = Array.from(message?.querySelectorAll<HTMLElement>('mark[data-score]') ?? []);
  return marks.sort((a, b) => Number(b.dataset.score) - Number(a.dataset.score))[0] ?? message ?? undefined;
}

function cardsOf(scroller: HTMLElement): HTMLElement[] {
  return Array.from(scroller.querySelectorAll<HTMLElement>('[data-turn]'));
}

function turnOf(card: HTMLElement): number {
  return Number(card.dataset.turn);
}
