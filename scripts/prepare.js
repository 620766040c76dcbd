// npm runs this after `npm ci`, before `npm pack`, and when it installs from git.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

// A global install from git leaves the build's tools out, and hands its own flags down through the environment.
if (!existsSync('node_modules/@nestjs/cli')) {
  execSync('npm ci --include=dev --ignore-scripts --global=false --location=project --prefix=.', {
    stdio: ['ignore', 2, 2],
  });
}
// Standard output belongs to the command that was asked for, such as `npm pack --json`.
execSync('npm run build', { stdio: ['ignore', 2, 2] });
