import axe from 'axe-core';
import { type Browser, chromium, type Locator, type Page } from 'playwright-core';
import { afterAll, beforeAll, beforeEach, expect, onTestFinished } from 'vitest';
import { chromiumPath, lacks } from '../support/needs.js';

const patiently = { timeout: 30_000, interval: 50 };

/** One browser for the file. Without Chromium its tests are skipped. */
export function useBrowser() {
  let browser: Browser | undefined;
  beforeAll(async () => {
    if (!lacks('Chromium')) browser = await chromium.launch({ executablePath: chromiumPath });
  });
  beforeEach(({ skip }) => skip(!browser));
  afterAll(() => browser?.close());

  /** The built console in a new profile. The test fails on any complaint that it has not taken. */
  return async (server: { url: string }, route: Record<string, string | number> = {}) => {
    const context = await browser!.newContext({ viewport: { width: 1360, height: 820 } });
    const tab = new Tab(await context.newPage(), server.url);
    onTestFinished(async () => {
      const complaints = tab.takeComplaints();
      await context.close();
      expect(complaints).toEqual([]);
    });
    // A request to anywhere else is a complaint, and is never sent.
    await context.route(
      (url) => url.origin !== server.url,
      (foreign) => {
        tab.complaints.push(`Requested ${foreign.request().url()}`);
        return foreign.abort();
      },
    );
    await tab.go(route);
    return tab;
  };
}

export class Tab {
  readonly complaints: string[] = [];

  constructor(
    readonly page: Page,
    private readonly url: string,
  ) {
    page.on('console', (message) => {
      if (['error', 'warning'].includes(message.type())) this.complaints.push(message.text());
    });
    page.on('pageerror', (error) => this.complaints.push(String(error)));
  }

  takeComplaints() {
    return this.complaints.splice(0);
  }

  async go(route: Record<string, string | number>) {
    const fields = Object.entries(route).map(([name, value]) => [name, String(value)]);
    await this.page.goto(`${this.url}/#${new URLSearchParams(fields).toString()}`);
  }

  button(name: string | RegExp) {
    return this.page.getByRole('button', { name, exact: true });
  }

  link(name: string | RegExp) {
    return this.page.getByRole('link', { name, exact: true });
  }

  region(name: string) {
    return this.page.getByRole('region', { name, exact: true });
  }

  get main() {
    return this.page.getByRole('main');
  }

  expectAccessible() {
    return expectAccessible(this.page);
  }
}

/** Checks what is on screen with axe, in both themes. */
async function expectAccessible(page: Page) {
  await expectCount(page.locator('.spinner'), 0);
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source);
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme });
    const found = await page.evaluate(async () => {
      const options = { resultTypes: ['violations' as const], preload: false };
      const { violations } = await (window as unknown as { axe: typeof axe }).axe.run(options);
      return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
    });
    expect(found, colorScheme).toEqual([]);
  }
}

export function eventually<Value>(read: () => Promise<Value>) {
  return expect.poll(read, patiently);
}

export async function expectText(locator: Locator, ...texts: string[]) {
  for (const text of texts)
    await eventually(async () => (await locator.allInnerTexts()).join('\n')).toContain(text);
}

export async function expectNoText(locator: Locator, text: string) {
  await eventually(() => locator.innerText()).not.toContain(text);
}

export async function expectCount(locator: Locator, count: number) {
  await eventually(() => locator.count()).toBe(count);
}
