// Checks the examples. They hold mistakes on purpose, so findings do not make this fail.
import { spawnSync } from 'node:child_process';

const args = ['check', 'examples', '--snapshot', 'examples/cluster.yaml'];
console.error(`schedlint ${args.join(' ')}\n`);
const { status } = spawnSync(process.execPath, ['dist/cli.mjs', ...args], { stdio: 'inherit' });
process.exitCode = status === 1 ? 0 : (status ?? 2);
