import { useMemo, useSyncExternalStore } from 'react';
import { z } from 'zod';
import { memorySchema, strategies } from '#contracts';

// The route is the URL's fragment. A browser never sends that, so ids and phrases stay out of access logs.

export const views = ['transcript', 'why', 'summaries', 'prompts', 'pins', 'log'] as const;
export type View = (typeof views)[number];

const text = z.string().min(1).optional().catch(undefined);
const whole = z.coerce.number().int().min(1).optional().catch(undefined);

const routeSchema = z.object({
  conversation: text,
  view: z.enum(views).optional().catch(undefined),
  at: whole,
  turn: whole,
  message: text,
  text,
  summary: text,
  summaryRevision: whole,
  repair: text,
  receipt: text,
  strategy: z.enum(strategies).optional().catch(undefined),
  budget: whole,
  before: whole,
  user: text,
  memory: text,
  status: memorySchema.shape.status.optional().catch(undefined),
  page: whole,
  days: whole,
  list: text,
  sweep: text,
  version: text,
});

export type Route = Partial<z.output<typeof routeSchema>>;

export function useRoute(): Route {
  const fragment = useSyncExternalStore(subscribe, () => location.hash);
  return useMemo(() => routeOf(fragment), [fragment]);
}

export function hrefOf(route: Route): string {
  const given = Object.entries(route).filter(([, value]) => value !== undefined);
  return `#${new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString()}`;
}

/** Makes links to other places in the open conversation, at the revision that is shown. */
export function useHref(): (route: Route) => string {
  const { conversation, at } = useRoute();
  return (route) => hrefOf({ conversation, at, ...route });
}

export function navigate(route: Route): void {
  location.hash = hrefOf(route);
}

/** Changes a detail of the route, without adding a step to the browser's history. */
export function amendRoute(changes: Route): void {
  location.replace(hrefOf({ ...routeOf(location.hash), ...changes }));
}

function routeOf(fragment: string): Route {
  return routeSchema.parse(Object.fromEntries(new URLSearchParams(fragment.slice(1))));
}

function subscribe(listener: () => void): () => void {
  addEventListener('hashchange', listener);
  return () => removeEventListener('hashchange', listener);
}
