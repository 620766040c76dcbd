import { host, options } from './host.js';

const { default: Sqlite } = await import(options.install.sqlite);
const database = new Sqlite(options.database);
database.exec('pragma journal_mode = wal; pragma synchronous = full; create table rows (value text)');
const insert = database.prepare('insert into rows values (?)');

host({
  /** The time of each insert, which is a commit of its own. */
  commit: (texts) =>
    texts.map((text) => {
      const start = performance.now();
      insert.run(text);
      return performance.now() - start;
    }),
});
