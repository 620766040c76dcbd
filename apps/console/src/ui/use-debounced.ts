import { useEffect, useEffectEvent, useState } from 'react';

const debounceMs = 200;

/** A control's value, which changes at once on screen but is committed only when it has stopped changing. */
export function useDebounced<Value>(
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
  const commitDraft = useEffectEvent((latest: Value) => {
    setDraft(latest === value ? undefined : { value: latest, isCommitted: true });
    commit(latest);
  });
  useEffect(() => {
    if (!draft || draft.isCommitted) return undefined;
    const timer = setTimeout(() => commitDraft(draft.value), debounceMs);
    return () => clearTimeout(timer);
  }, [draft]);
  return [draft ? draft.value : value, (next) => setDraft({ value: next })];
}
