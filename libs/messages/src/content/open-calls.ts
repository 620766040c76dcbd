interface Batch<T> {
  readonly message: unknown;
  readonly calls: T[];
  answered: number;
}

/**
 * Pairs results with calls. A result answers the latest unanswered call with its id; when one message
 * gives several calls the same id, they are answered in their order.
 */
export class OpenCalls<T> {
  readonly #waiting = new Map<string, Batch<T>[]>();
  readonly #lastAnswered = new Map<string, Batch<T>>();

  open(id: string, call: T, message: unknown): void {
    const batches = this.#waiting.get(id) ?? [];
    const latest = batches.at(-1);
    if (latest && latest.message === message) latest.calls.push(call);
    else batches.push({ message, calls: [call], answered: 0 });
    this.#waiting.set(id, batches);
  }

  /**
   * The call that a result with this id answers, which is the last one answered if it is a repeat. A call of the
   * same message that `isMeant` picks is answered out of its order.
   */
  answer(id: string, isMeant?: (call: T) => boolean): T | undefined {
    const batches = this.#waiting.get(id);
    const batch = batches?.at(-1) ?? this.#lastAnswered.get(id);
    if (!batch) return undefined;
    const { calls, answered } = batch;
    const meant = isMeant ? calls.findIndex(isMeant) : -1;
    if (meant >= 0 && meant < answered) return calls[meant];
    if (answered === calls.length) return calls.at(-1);
    if (meant > answered) calls.splice(answered, 0, ...calls.splice(meant, 1));
    if (++batch.answered === calls.length) batches?.pop();
    this.#lastAnswered.set(id, batch);
    return calls[answered];
  }
}
