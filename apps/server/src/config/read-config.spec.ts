import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { readConfig } from './read-config.js';
import { variablesSchema } from './variables.js';

it('needs no setting, and takes an empty variable for none', () => {
  expect(readConfig({})).toMatchObject({ host: '127.0.0.1', port: 4780, grpcPort: 4781 });
  expect(readConfig({ TURNLOG_PORT: '', TURNLOG_MASTER_KEY: ' ' })).toEqual(readConfig({}));
});

it('lets a flag override its variable', () => {
  expect(readConfig({ TURNLOG_PORT: 'bad' }, { port: '0', host: undefined })).toMatchObject({
    port: 0,
    grpcPort: 0,
  });
  expect(() => readConfig({}, { grpcPort: '70000' })).toThrow(/^--grpc-port: expected a whole number/);
});

it('reads values in any letter case, and with the line end of a Windows file', () => {
  const env = {
    TURNLOG_PORT: '80\r',
    TURNLOG_LOG_LEVEL: 'WARN\r',
    TURNLOG_ALLOW_KEYLESS: 'Yes\r',
    TURNLOG_DATABASE: 'a.db\r',
  };
  expect(readConfig(env)).toMatchObject({
    port: 80,
    logLevel: 'warn',
    allowKeyless: true,
    store: { database: 'a.db' },
  });
});

it.each([
  [{ TURNLOG_PORT: 'tcp://hunter2:4780' }, 'TURNLOG_PORT'],
  [{ TURNLOG_MAX_REQUEST_BYTES: '32MB' }, 'TURNLOG_MAX_REQUEST_BYTES'],
  [{ TURNLOG_SUMMARIZER: 'hunter2' }, 'TURNLOG_SUMMARIZER'],
  [{ TURNLOG_SUMMARIZER: 'openai' }, 'TURNLOG_SUMMARIZER_MODEL'],
  [{ TURNLOG_SUMMARIZER_BASE_URL: 'hunter2:8080' }, 'TURNLOG_SUMMARIZER_BASE_URL'],
  [{ TURNLOG_DATABASE: 'mysql://me:hunter2@db/turnlog' }, 'TURNLOG_DATABASE'],
  [{ TURNLOG_EVENT_STORE: 'kurrentdb://me:hunter2@db' }, 'TURNLOG_EVENT_STORE'],
  [{ TURNLOG_MASTER_KEY: 'hunter2' }, 'TURNLOG_MASTER_KEY'],
  [{ TURNLOG_ALLOW_KEYLESS: 'hunter2' }, 'TURNLOG_ALLOW_KEYLESS'],
  [{ TURNLOG_ALLOWED_HOSTS: 'http://hunter2' }, 'TURNLOG_ALLOWED_HOSTS'],
  [{ TURNLOG_TLS_KEY: 'hunter2' }, 'TURNLOG_TLS_CERT'],
  [{ TURNLOG_TLS_CERT: 'hunter2', TURNLOG_TLS_KEY: 'hunter2' }, 'TURNLOG_TLS_CERT'],
])('names the bad setting in %j, and never its value', (env, name) => {
  expect(() => readConfig(env)).toThrow(new RegExp(`^${name}: (?!.*hunter2).+\\.$`));
});

it('notices a misspelt variable', () => {
  expect(readConfig({ TURNLOG_PROT: '1', TURNLOG_URL: 'x', HOME: '/' }).unknownVariables).toEqual([
    'TURNLOG_PROT',
  ]);
});

it('has every variable in the manual', () => {
  const manual = readFileSync(
    new URL('../../../../docs/reference/configuration.md', import.meta.url),
    'utf8',
  );
  expect(Object.keys(variablesSchema.shape).filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
});
