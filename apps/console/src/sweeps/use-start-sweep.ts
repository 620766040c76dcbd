import { useMutation, type UseMutationResult } from '@tanstack/react-query';
import type { Request } from '#client';
import { useSendOnce } from '../api/idempotency.js';
import { useSession } from '../api/session.js';
import type { Sweep } from '../api/types.js';

/** Told of a new sweep, with the text that it was given. */
export type OnStarted = (sweep: Sweep, text: string | undefined) => void;

export function useStartSweep(
  requestOf: (form: FormData) => Request<'startSweep'>,
  onStarted: OnStarted,
): UseMutationResult<Sweep, Error, FormData> {
  const { client } = useSession();
  const sendOnce = useSendOnce();
  return useMutation({
    mutationFn: (form: FormData) => sendOnce(requestOf(form), (request) => client.startSweep(request)),
    onSuccess: (sweep, form) => onStarted(sweep, requestOf(form).text),
  });
}
