// The process that `startApp` in fixtures.ts drives.
import { openTurnlog } from 'turnlog/embedded';

const opening = openTurnlog(JSON.parse(process.argv[2]));
process.on('message', ({ id, name, request }) => {
  opening
    .then((turnlog) => turnlog[name](request))
    .then(
      (answer) => process.send({ id, answer }),
      ({ code, message, facts }) => process.send({ id, error: { code, message, facts } }),
    );
});
