import Sqlite from 'better-sqlite3';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { packedSelect } from './packed-rows.js';

// Zero bytes end a C string, and the high ones are not UTF-8.
const byte = fc.oneof(fc.constantFrom(0, 0x2c, 0xc3, 0xff), fc.nat(255));
const blob = fc.option(fc.array(byte).map((bytes) => Buffer.from(bytes)));
const text = fc.option(fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('\0a', '[1]', '"', '1')));

it('answers the rows that the driver answers, in their order', () => {
  const driver = new Sqlite(':memory:');
  driver.exec('create table items (size integer, first blob, name text, second blob)');
  const insert = driver.prepare('insert into items values (?, ?, ?, ?)');
  const select = 'select * from items where size >= ? order by size desc, rowid';
  const packed = packedSelect(driver, select);

  const property = fc.property(fc.array(fc.tuple(fc.maxSafeInteger(), blob, text, blob)), (rows) => {
    driver.exec('delete from items');
    for (const row of rows) insert.run(row);
    expect(packed([-1000])).toStrictEqual(driver.prepare(select).all(-1000));
  });
  fc.assert(property, { seed: 8, numRuns: 300 });
  driver.close();
});
