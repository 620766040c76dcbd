import { useEffect, useEffectEvent, useState } from 'react';

const restMs = 200;

/** A control's value, which moves at once but is committed only when it comes to rest. */
export function useSettled<Value>(
  value: Value,
  commit: (value: Value) => void,
): [Value, (value: Value) => void] {
  const [draft, setDraft] = useState<{ value: Value; isCommitted?: true }>();
  // A commit can take a moment to come back as `value`, and until then the control must not jump back.
  const [seen, setSeen] = useState(value);
  if (seen !== value) {
    setSeen(value);
    if (draft?.isCommitted) setDraft(undefined);
  }
  const settle = useEffectEvent((rested: Value) => {
    setDraft(rested === value ? undefined : { value: rested, isCommitted: true });
    commit(rested);
  });
  useEffect(() => {
    if (!draft || draft.isCommitted) return undefined;
    const timer = setTimeout(() => settle(draft.value), restMs);
    return () => clearTimeout(timer);
  }, [draft]);
  return [draft ? draft.value : value, (next) => setDraft({ value: next })];
}
