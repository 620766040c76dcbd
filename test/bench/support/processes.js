import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { sum } from './timing.js';

/** Linux counts CPU time in hundredths of a second. */
const msPerTick = 10;

const running = new Set();
let started = 0;

/** After a failure, what a measure has left running must not disturb the next. */
export function killAll() {
  for (const child of running) child.kill('SIGKILL');
}
process.on('exit', killAll);

/** The fields of /proc/PID/stat that follow the program's name, or undefined if the process has ended. */
function statOf(pid) {
  try {
    return readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ').map(Number);
  } catch (error) {
    if (['ENOENT', 'ESRCH'].includes(error.code)) return undefined;
    throw error;
  }
}

/** User and system time of all the threads of a process, and of its children that have ended. */
const cpuMsIn = (stat) => msPerTick * sum(stat.slice(11, 15));

/** With its running children, of which PostgreSQL has one for each connection. */
export function familyCpuMs(pid) {
  const all = readdirSync('/proc').filter((name) => /^\d+$/.test(name));
  const children = all.map(statOf).filter((stat) => stat?.[1] === pid);
  return sum([statOf(pid), ...children].map(cpuMsIn));
}

/** Starts Node with no variables but `env`. Its log goes to a file, as a server's would. */
export function startNode({ install, scratch, profiles }, args, { env = {}, hasChannel = false } = {}) {
  const logPath = scratch(`process-${started++}.log`);
  const log = openSync(logPath, 'w');
  const flags = profiles ? ['--cpu-prof', `--cpu-prof-dir=${profiles}`] : [];
  const stdio = hasChannel ? ['ignore', log, log, 'ipc'] : ['ignore', 'pipe', log];
  const child = spawn(install.node, [...flags, ...args], { env, stdio });
  closeSync(log);
  running.add(child);
  const exited = once(child, 'exit').finally(() => running.delete(child));
  const failure = () => new Error(`${args[0]} ended:\n${readFileSync(logPath, 'utf8').slice(-2000)}`);
  const statusMb = (field) =>
    Number(
      new RegExp(`${field}:\\s*(\\d+)`).exec(
        readFileSync(join('/proc', `${child.pid}`, 'status'), 'utf8'),
      )[1],
    ) / 1024;
  return {
    child,
    /** Rejects with the end of the log if the process ends first. */
    unlessEnded: (promise) => Promise.race([promise, exited.then(() => Promise.reject(failure()))]),
    /** Rejects unless it ends well. */
    async ended() {
      if ((await exited)[0] !== 0) throw failure();
    },
    cpuMs: () => cpuMsIn(statOf(child.pid)),
    residentMb: () => statusMb('VmRSS'),
    peakMb: () => statusMb('VmHWM'),
  };
}
