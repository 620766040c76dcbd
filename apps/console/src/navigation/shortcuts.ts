import { useEffect, useEffectEvent } from 'react';

/** Shortcuts of a single key. They are off while the operator types, or has a dialog open. */
export function useShortcuts(actions: Record<string, () => void>): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const isTyping = (event.target as Element).matches('input:not([type=range]), textarea, select');
    // Many layouts need AltGr for a bracket, and Windows reports that as Ctrl with Alt.
    const isChord = event.metaKey || (event.ctrlKey && !event.altKey);
    const action = actions[event.key];
    if (!action || isTyping || isChord || document.querySelector('dialog[open]')) return;
    event.preventDefault();
    action();
  });
  useEffect(() => {
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, []);
}
