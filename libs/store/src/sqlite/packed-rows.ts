import type Sqlite from 'better-sqlite3';

type Row = Record<string, unknown>;

/**
 * Runs a select and takes all of its rows from the driver as one text and one blob. The driver allocates a buffer
 * for each blob, which costs several times what reading it does. The rows' buffers share their memory.
 */
export function packedSelect(
  driver: Sqlite.Database,
  select: string,
): (parameters: readonly unknown[]) => Row[] {
  const columns = driver
    .prepare(select)
    .columns()
    .map(({ name, type }) => ({ name, isBlob: type?.toLowerCase() === 'blob' }));
  const values = columns.map(({ name, isBlob }) =>
    isBlob ? `length(cast("${name}" as blob))` : `"${name}"`,
  );
  const blobs = columns.filter(({ isBlob }) => isBlob).map(({ name }) => `coalesce("${name}", '')`);
  // SQLite keeps the order of a subquery that feeds such aggregates.
  const statement = driver.prepare<[readonly unknown[]], { json: string; bytes: Buffer }>(
    `select json_group_array(json_array(${values.join()})) as json,
      cast(coalesce(group_concat(${blobs.join(' || ')}, ''), '') as blob) as bytes from (${select})`,
  );

  return (parameters) => {
    const { json, bytes } = statement.get(parameters)!;
    let end = 0;
    return (JSON.parse(json) as unknown[][]).map((packed) => {
      const row: Row = {};
      columns.forEach(({ name, isBlob }, place) => {
        const value = packed[place];
        row[name] = isBlob && typeof value === 'number' ? bytes.subarray(end, (end += value)) : value;
      });
      return row;
    });
  };
}
