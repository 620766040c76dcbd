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
  readonly #lastAnswered = new Map<string, T>();

  open(id: string, call: T, message: unknown): void {
    const batches = this.#waiting.get(id) ?? [];
    const latest = batches.at(-1);
    if (latest && latest.message === message) latest.calls.push(call);
    else batches.push({ message, calls: [call], answered: 0 });
    this.#waiting.set(id, batches);
  }

  /** The call that a result with this id answers, which is the last one answered if it is a repeat. */
  answer(id: string): T | undefined {
    const batches = this.#waiting.get(id);
    const latest = batches?.at(-1);
    if (batches && latest) {
      this.#lastAnswered.set(id, latest.calls[latest.answered++]!);
      if (latest.answered === latest.calls.length) batches.pop();
    }
    return this.#lastAnswered.get(id);
  }
}
