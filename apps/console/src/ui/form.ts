import type { SubmitEvent } from 'react';

export function fieldOf(form: FormData, name: string): string {
  const value = form.get(name);
  return typeof value === 'string' ? value : '';
}

export function linesOf(form: FormData, name: string): string[] {
  return fieldOf(form, name)
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line !== '');
}

/** Unlike a form's `action`, this leaves what was typed in place, so that a refusal loses nothing. */
export function submitting(
  handle: (fields: FormData, form: HTMLFormElement) => void,
): (event: SubmitEvent<HTMLFormElement>) => void {
  return (event) => {
    event.preventDefault();
    handle(new FormData(event.currentTarget), event.currentTarget);
  };
}
