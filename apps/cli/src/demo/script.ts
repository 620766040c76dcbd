export const rule = 'Production needs approval.';

export const question = 'Staging looks good. What is next for production?';

/** What the user says, and what the assistant answers. */
export const exchanges = [
  [`Deploy to staging. ${rule}`, 'Understood. I am building release 2.4 from the main branch for staging.'],
  [
    'How did the build go?',
    'The build finished in four minutes. All 812 unit tests passed, the image was pushed to the registry, and the scanner found nothing new in the base layer.',
  ],
  [
    'What is in this release?',
    'It has the new checkout page, a faster product search, and the fix for invoices that were rounded wrongly in Swiss francs. There are 31 commits from five authors.',
  ],
  [
    'Are there any database changes?',
    'There is one migration. It adds a nullable column to the orders table and an index on the invoice date. On a copy of the data it ran in eleven seconds.',
  ],
  [
    'Has the migration run on staging?',
    'Yes, it ran in twelve seconds and took no long locks. The old version kept serving while it ran, and the row counts are the same before and after.',
  ],
  [
    'How is the rollout going?',
    'All six pods on staging are now on 2.4 and report healthy. One of them restarted once while it waited for the cache, and it has been stable since then.',
  ],
  [
    'What do the smoke tests say?',
    'All 40 smoke tests passed. They cover signing in, searching, filling a basket, paying with a test card, and downloading the invoice afterwards.',
  ],
  [
    'Is the search really faster?',
    'The median search took 180 ms on the old version and takes 95 ms now. The slowest one percent fell from 900 ms to 410 ms under the same replayed traffic.',
  ],
  [
    'Anything odd in the logs?',
    'There is one new warning about a deprecated option in the mail library. It is harmless for now, and I opened a ticket so that the team can look at it later.',
  ],
  [
    'Did the invoice fix work?',
    'I created twenty test invoices in Swiss francs, and each total is rounded to five centimes. The invoices in euros and dollars are unchanged.',
  ],
  [
    'How does the checkout page look on a phone?',
    'The screenshots from three phone sizes match the design. The pay button stays visible above the keyboard, and the address form fills itself in correctly.',
  ],
  [
    'What about memory use?',
    'Each pod uses about 310 MB, which is 20 MB less than before. The figure stayed flat during half an hour of load, so there is no sign of a leak.',
  ],
  ['Any errors in the last hour?', 'None.'],
] as const;

export const faultySummaries = [
  { lastTurn: 4, text: 'The user wants a deployment.' },
  { lastTurn: 8, text: 'The user wants a deployment. Release 2.4 is on staging.' },
  { lastTurn: 12, text: 'The user wants a deployment. Release 2.4 passed every check.' },
] as const;

export const allergy = 'allergic to peanuts';

export const lunchChat = [
  { role: 'user', content: `I am ${allergy}. What is a quick lunch?` },
  { role: 'assistant', content: 'An omelette with tomatoes takes ten minutes.' },
];

export const dinnerQuestion = { role: 'user', content: 'Which Thai dish should I order tonight?' };
