import { type ReactNode, useActionState } from 'react';
import { signIn } from '../api/session.js';
import { fieldOf } from '../ui/form.js';
import { Failure } from '../ui/states.js';
import logo from './logo.svg';

/** `refusal` is why the key that was in use stopped working. */
export function SignIn({ refusal }: { refusal: Error | undefined }): ReactNode {
  const [error, submit, isPending] = useActionState(
    (_last: Error | undefined, form: FormData) =>
      signIn(fieldOf(form, 'apiKey').trim()).then(
        () => undefined,
        (failure: Error) => failure,
      ),
    refusal,
  );
  return (
    <main className="key-gate">
      <form className="card stack" action={submit}>
        <img src={logo} alt="" width={36} height={36} />
        <h1>{refusal ? 'Your API key stopped working' : 'This server needs an API key'}</h1>
        <p className="muted">
          The key stays in this tab until you close it. An admin makes one with{' '}
          <code>turnlog keys create</code>.
        </p>
        <label>
          API key
          <input name="apiKey" type="password" autoComplete="off" required autoFocus />
        </label>
        {error && <Failure error={error} />}
        <button className="primary" disabled={isPending}>
          Open the console
        </button>
      </form>
    </main>
  );
}
