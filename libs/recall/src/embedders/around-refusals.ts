import { randomUUID } from 'node:crypto';

/** One request. It resolves to an error where the server gives no vectors, and rejects where the caller must stop. */
export type EmbedRequest = (texts: readonly string[]) => Promise<number[][] | Error>;

interface Piece {
  readonly text: string;
  readonly outcome: number[] | Error;
}

export const shortestCutChars = 64;

/**
 * The order in which a refused text (T) and a probe (P) are sent before the text is given up. It has no period, so a
 * load balancer with dead backends cannot fail just the text's requests.
 */
const confirmationOrder = 'TPPTPTTPPTTPTPPT';

/**
 * Embeds what it can of a batch that the server refused. No status tells a bad text from an outage: llama.cpp answers
 * 500 to a long text, and a firewall 403 to one that looks like SQL. So each refusal is followed by a harmless probe,
 * and this rejects if the probe fails too. A text of which the server takes no part gets an empty vector.
 */
export async function embedAroundRefusals(
  request: EmbedRequest,
  texts: readonly string[],
): Promise<number[][]> {
  await probe(request);
  if (texts.length === 1) return [await embedInPieces(request, texts[0]!)];
  const vectors: number[][] = [];
  for (const half of [texts.slice(0, texts.length >> 1), texts.slice(texts.length >> 1)]) {
    const answer = await request(half);
    vectors.push(...(answer instanceof Error ? await embedAroundRefusals(request, half) : answer));
  }
  return vectors;
}

/** The text is new each time, so that a gateway cannot answer from its cache while the model is down. */
export function probeText(): string {
  return `Probe ${randomUUID()}`;
}

async function probe(request: EmbedRequest): Promise<void> {
  const answer = await request([probeText()]);
  if (answer instanceof Error) throw answer;
}

async function embedInPieces(request: EmbedRequest, text: string): Promise<number[]> {
  const pieces = await embedHalves(request, text);
  const refused = pieces.findLast(({ outcome }) => outcome instanceof Error);
  if (refused) await confirmRefusal(request, refused);
  return meanOf(pieces);
}

/** Halves a text until the server takes each piece, or the piece is too short for its length to be the cause. */
async function embedHalves(request: EmbedRequest, text: string): Promise<Piece[]> {
  const pieces: Piece[] = [];
  for (const half of text.length > shortestCutChars ? halvesOf(text) : [text]) {
    const answer = await request([half]);
    if (answer instanceof Error) await probe(request);
    if (answer instanceof Error && half.length > shortestCutChars)
      pieces.push(...(await embedHalves(request, half)));
    else pieces.push({ text: half, outcome: answer instanceof Error ? answer : answer[0]! });
  }
  return pieces;
}

/** Cuts between words where it can, and never inside a character. */
export function halvesOf(text: string): string[] {
  const middle = text.length >> 1;
  const toSpace = text.slice(middle, middle + (middle >> 2)).search(/\s/);
  const cut = toSpace >= 0 ? middle + toSpace : middle + Number(text.codePointAt(middle - 1)! > 0xffff);
  return [text.slice(0, cut), text.slice(cut)].filter((half) => half.trim() !== '');
}

/** A refused piece is never sent again, so this rejects unless the server fails for that piece alone, every time. */
async function confirmRefusal(request: EmbedRequest, { text, outcome }: Piece): Promise<void> {
  for (const next of confirmationOrder) {
    if (next === 'P') await probe(request);
    else if (!((await request([text])) instanceof Error)) throw outcome as Error;
  }
}

/** The mean direction of the pieces that have a vector, weighted by their lengths. */
export function meanOf(pieces: readonly Piece[]): number[] {
  const sum: number[] = [];
  for (const { text, outcome } of pieces) {
    if (outcome instanceof Error) continue;
    const weight = text.length / (Math.hypot(...outcome) || 1);
    for (const [at, value] of outcome.entries()) sum[at] = (sum[at] ?? 0) + weight * value;
  }
  return sum;
}
