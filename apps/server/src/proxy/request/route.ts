import type { Provider, Upstream } from '../../providers/provider.js';
import { providers, upstreams } from '../../providers/providers.js';
import { isOptionName } from './options.js';

/** What a URL under `/proxy` asks for. */
export interface Route {
  readonly upstream: Upstream;
  /** Under the upstream's base URL. */
  readonly path: string;
  /** The API whose call is recorded. Undefined for a call that is passed through. */
  readonly provider: Provider | undefined;
  /** Answers errors in the shape of this API. */
  readonly errorsOf: Provider;
  /** The pairs of segments before the upstream's name, such as `conversation/chat-42`, with their values still encoded. */
  readonly options: readonly (readonly [name: string, value: string])[];
}

/** A model's name may have several parts. None begins with a dot, so no upstream can read one as `..`. */
const idPatterns = new Map([
  ['{id}', /^\w[\w=-]*$/],
  ['{model}', /^\w[\w.:@+-]*(?:(?:\/|%2f)\w[\w.:@+-]*)*$/i],
]);

/** Undefined for anything that is not in the fixed lists. */
export function routeOf(method: string, url: string): Route | undefined {
  const segments = url.replace(/\?.*/s, '').split('/').slice(2);
  const options: [string, string][] = [];
  while (segments.length > 2 && isOptionName(segments[0]!))
    options.push([segments.shift()!, segments.shift()!]);
  const [name, version, ...rest] = segments;
  const upstream = upstreams.find((own) => own.name === name);
  if (!upstream || version !== 'v1') return undefined;

  const path = rest.join('/');
  const own = providers.filter((provider) => provider.upstream === upstream);
  const provider = own.find((candidate) => method === 'POST' && candidate.path === path);
  if (!provider && !upstream.passedThrough.some((listed) => isCall(listed, `${method} ${path}`)))
    return undefined;
  return { upstream, path, provider, errorsOf: provider ?? own[0]!, options };
}

function isCall(listed: string, call: string): boolean {
  const at = listed.indexOf('{');
  if (at < 0) return listed === call;
  return call.startsWith(listed.slice(0, at)) && idPatterns.get(listed.slice(at))!.test(call.slice(at));
}
