import { fingerprintOf, type StoredItem } from './convert.js';

export function isCall({ type }: StoredItem): boolean {
  return type === 'function_call';
}

/** Equal in each copy of an item, although the runner drops ids and reorders fields. */
function keyOf(item: StoredItem): string {
  const { role, text, key } = fingerprintOf(item);
  return `${role} ${isCall(item) ? String(item.name) : ''} ${text ?? key}`;
}

/** Whether a model or a tool made it. The app's input has no ids, and may repeat itself. */
function isOutput(item: StoredItem): boolean {
  return /^(?:assistant|tool)$/.test(fingerprintOf(item).role);
}

/** What is stored of one run. The runner repeats the run's items with each model call, and again when it saves them. */
export class RunProgress {
  readonly #keys = new Set<string>();
  readonly #openCalls = new Set<unknown>();
  #isHandingOff = false;
  /** Whether the run has its final reply. */
  hasEnded = false;

  /** Whether the run waits for a tool. A handoff is no such wait. */
  get awaitsTools(): boolean {
    return this.#openCalls.size > 0;
  }

  noteReply(reply: readonly StoredItem[], handoffNames: readonly unknown[]): void {
    // A handoff's filter may have removed the results of the step before.
    this.#openCalls.clear();
    this.note(reply);
    const calls = reply.filter(isCall);
    const handoffs = calls.filter(({ name }) => handoffNames.includes(name));
    for (const { call_id: callId } of handoffs) this.#openCalls.delete(callId);
    this.#isHandingOff = handoffs.length > 0;
  }

  note(items: readonly StoredItem[]): void {
    for (const item of items) {
      const { role, endsTurn } = fingerprintOf(item);
      this.#keys.add(keyOf(item));
      if (role === 'tool') this.#openCalls.delete(item.call_id);
      if (isCall(item)) {
        // Some providers give each step's call the same id, and this call's result is still to come.
        this.#keys.delete(keyOf({ type: 'function_call_output', call_id: item.call_id }));
        this.#openCalls.add(item.call_id);
      }
      this.hasEnded = endsTurn && !this.awaitsTools;
    }
  }

  has(item: StoredItem): boolean {
    return this.#keys.has(keyOf(item));
  }

  isContinuedBy(items: readonly StoredItem[]): boolean {
    // A handoff's filter may leave only the run's input.
    if (this.#isHandingOff) return items.some((item) => this.has(item));
    // While a tool runs, it may be an agent that says the same words. Only a call tells the runs apart.
    const isTelling = this.awaitsTools ? isCall : isOutput;
    return items.some((item) => isTelling(item) && this.has(item));
  }

  /** The items after the last known output. A filter or a compaction may have removed any before it. */
  newIn(items: readonly StoredItem[]): StoredItem[] {
    const last = items.findLastIndex((item) => isOutput(item) && this.has(item));
    return last < 0 ? items.filter((item) => !this.has(item)) : items.slice(last + 1);
  }
}
