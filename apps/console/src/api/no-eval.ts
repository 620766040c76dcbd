import { config } from 'zod';

// zod tries `new Function` as each schema is made, which the browser reports as a breach of the page's policy.
config({ jitless: true });
