import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useIsRateLimited } from '../api/rate-limit.js';
import { CallerContext } from '../api/scopes.js';
import { readCaller, useSession } from '../api/session.js';
import { Failure, Loading } from '../ui/states.js';
import { SignIn } from './sign-in.js';

/** Shows its children once the server has said what the key may do. */
export function KeyGate({ children }: { children: ReactNode }): ReactNode {
  const { needsKey, refusal } = useSession();
  const isRateLimited = useIsRateLimited();
  if (needsKey) return <SignIn refusal={refusal} />;
  return (
    <>
      <WithCaller>{children}</WithCaller>
      {isRateLimited && (
        <p className="note rate-limit" data-tone="warn" role="alert">
          <strong>This key is over its rate limit.</strong> The console is waiting for the server, so the page
          may be slow or out of date.
        </p>
      )}
    </>
  );
}

function WithCaller({ children }: { children: ReactNode }): ReactNode {
  const { client } = useSession();
  const { data, error, refetch } = useQuery({
    queryKey: ['caller'],
    queryFn: ({ signal }) => readCaller(client, { signal }),
  });
  if (data) return <CallerContext value={data}>{children}</CallerContext>;
  return (
    <main className="key-gate">{error ? <Failure error={error} onRetry={refetch} /> : <Loading />}</main>
  );
}
