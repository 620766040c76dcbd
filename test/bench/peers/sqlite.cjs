// The project's own binding, so that the benchmark's install need not compile a second one.
const Database = require('../../../node_modules/better-sqlite3');

exports.openSqlite = (path) => new Database(path);
