// The process that `LocalEmbedder` starts.
import { createRequire } from 'node:module';
import { setImmediate } from 'node:timers/promises';

export interface Question {
  readonly id: string;
  readonly texts: readonly string[];
}

export type Answer = { readonly id: string; readonly vectors: Float32Array[] } | { readonly error: string };

/** The part of transformers.js that is used here. Its own types are absent unless it is installed. */
interface Transformers {
  pipeline(
    task: 'feature-extraction',
    model: string,
    options: object,
  ): Promise<(text: string, options: { pooling: 'mean' }) => Promise<{ data: Float32Array }>>;
}

const [libraryPath = '', model = ''] = process.argv.slice(2);

const loading = Promise.resolve().then(() =>
  (createRequire(import.meta.url)(libraryPath) as Transformers).pipeline('feature-extraction', model, {
    // One thread leaves the other cores to requests.
    session_options: { intraOpNumThreads: 1 },
  }),
);

async function answer({ id, texts }: Question): Promise<void> {
  const extract = await loading;
  const vectors: Float32Array[] = [];
  // One text at a time needs no padding, and lets a query pass a batch that is under way.
  for (const text of texts) {
    vectors.push((await extract(text, { pooling: 'mean' })).data.slice());
    await setImmediate();
  }
  process.send?.({ id, vectors } satisfies Answer);
}

function report(error: unknown): void {
  process.send?.({ error: error instanceof Error ? error.message : String(error) } satisfies Answer);
}

loading.catch(report);
process.on('message', (question: Question) => void answer(question).catch(report));
process.on('disconnect', () => process.exit());
