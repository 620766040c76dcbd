import { timeSteps } from '../support/steps.js';

export const options = JSON.parse(process.argv[2]);

/** Runs the system's functions as the benchmark asks, one at a time. An error ends the process. */
export function host(system) {
  const methods = { steps: (...args) => timeSteps(system, ...args), settle() {}, close() {}, ...system };
  process.on('message', async ({ method, args }) => process.send({ answer: await methods[method](...args) }));
  process.on('disconnect', async () => {
    await methods.close();
    process.exit();
  });
  process.send({});
}
