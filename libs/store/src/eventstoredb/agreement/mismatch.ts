import { TurnlogError } from '#contracts';

const remedy =
  'If a newer copy exists, restore that. Otherwise run `turnlog accept-loss`, which names what is lost before it changes anything.';

const messages = {
  logBehind: `The log in EventStoreDB is behind the database: it lacks events that it once had, as after a restore from an older backup. ${remedy}`,
  databaseBehind: `The database is behind the log in EventStoreDB: it lacks the keys of logged events, as after a restore from an older backup. ${remedy}`,
  acceptUnfinished:
    '`turnlog accept-loss` has begun on this store and has not finished. If it is no longer running, run it again.',
  instanceOutdated:
    'The store was restored while this instance was running, so what it has cached is out of date. Restart it.',
};

/** The log, the database and this instance's memory disagree, as after a restore of one of them. */
export class Mismatch extends TurnlogError {
  constructor(readonly kind: keyof typeof messages) {
    super('store_unavailable', messages[kind]);
  }
}
