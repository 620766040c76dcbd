import { timeSteps } from '../support/steps.js';

export const options = JSON.parse(process.argv[2]);

/** Runs the system's functions as the benchmark asks, one at a time. An error ends the process. */
export function host(system) {
  const methods = { steps: (...args) => timeSteps(system, ...args), settle() {}, close() {}, ...system };
  const answer = async ({ method, args }) => process.send({ answer: await methods[method](...args) });
  const exit = async () => {
    await methods.close();
    process.exit();
  };
  process.on('message', (message) => void answer(message));
  process.on('disconnect', () => void exit());
  process.send({});
}
