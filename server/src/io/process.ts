// Runs another program: with its arguments as text, no input and a deadline. It never outlives this one.
import { spawnSync, type ChildProcess } from 'node:child_process';
import spawn from 'cross-spawn';
import { atEnd } from './at-end';
import { errorCode, messageOf } from './input-error';
import { findOnWindows, systemProgram } from './windows-programs';

export interface ProcessOutput {
  stdout: string;
  stderr: string;
}

export type ProcessEnding =
  | { type: 'exited'; status: number | null; signalName: NodeJS.Signals | null }
  | { type: 'not-started'; code: string }
  | { type: 'timed-out'; afterMs: number }
  | { type: 'too-much-output' };

export interface ProcessOptions {
  cwd?: string;
  /** Added to this process's own. */
  env?: NodeJS.ProcessEnv;
  signal?: AbortSignal;
  timeoutMs: number;
  /** An earlier deadline, which holds while nothing has come on standard error. */
  silentTimeoutMs?: number;
  /** How long to wait after the exit for children that hold the output open. They are left running. */
  lingerMs?: number;
  /** In characters, for each stream. */
  mostOutput: number;
  /** Called when more has come on standard error. `output` goes on growing. */
  onStderr?: (output: Readonly<ProcessOutput>) => void;
}

const IS_WINDOWS = process.platform === 'win32';
/**
 * In a session of its own a program has no terminal to prompt on, and can be ended together with
 * its children, such as the real tool behind a version manager's shim.
 */
const IN_OWN_SESSION = !IS_WINDOWS;

function kill(child: ChildProcess): void {
  const { pid, exitCode } = child;
  if (!pid) return;
  if (IS_WINDOWS) {
    // Ending a batch file's cmd.exe alone would leave the real program running.
    if (exitCode === null)
      spawnSync(systemProgram('taskkill.exe'), ['/f', '/t', '/pid', String(pid)], {
        windowsHide: true,
      });
    child.kill();
    return;
  }
  try {
    process.kill(-pid, 'SIGKILL');
  } catch {
    // It has ended already.
  }
}

const notStarted = (error: unknown): ProcessEnding => ({
  type: 'not-started',
  code: errorCode(error) ?? messageOf(error),
});

/** Fills `output` until the child ends, or must be ended. Undefined if the signal aborts first. */
async function endingOf(
  child: ChildProcess,
  output: ProcessOutput,
  { signal, timeoutMs, silentTimeoutMs, lingerMs, mostOutput, onStderr }: ProcessOptions,
): Promise<ProcessEnding | undefined> {
  let end!: (ending: ProcessEnding | undefined) => void;
  const ending = new Promise<ProcessEnding | undefined>((resolve) => {
    end = resolve;
  });
  const cancel = () => end(undefined);
  const conclude = () =>
    end({ type: 'exited', status: child.exitCode, signalName: child.signalCode });
  const timeOutAfter = (afterMs: number) =>
    setTimeout(() => end({ type: 'timed-out', afterMs }), afterMs);

  const deadline = timeOutAfter(timeoutMs);
  const silentDeadline = silentTimeoutMs === undefined ? undefined : timeOutAfter(silentTimeoutMs);
  let lingering: NodeJS.Timeout | undefined;
  const linger = () => {
    lingering = setTimeout(conclude, lingerMs);
  };

  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream]?.setEncoding('utf8').on('data', (text: string) => {
      output[stream] += text;
      if (output[stream].length > mostOutput) end({ type: 'too-much-output' });
    });
  }
  child.stderr?.on('data', () => {
    clearTimeout(silentDeadline);
    onStderr?.(output);
  });
  child.on('error', (error) => end(notStarted(error)));
  child.on('close', conclude);
  if (lingerMs !== undefined) child.on('exit', linger);
  signal?.addEventListener('abort', cancel);

  try {
    return await ending;
  } finally {
    for (const timer of [deadline, silentDeadline, lingering]) clearTimeout(timer);
    child.off('exit', linger);
    signal?.removeEventListener('abort', cancel);
  }
}

/** Rejects only when the signal aborts, with its reason. */
export async function runProcess(
  command: string,
  args: readonly string[],
  options: ProcessOptions,
): Promise<ProcessOutput & { ending: ProcessEnding }> {
  options.signal?.throwIfAborted();
  const output = { stdout: '', stderr: '' };
  const program = IS_WINDOWS ? findOnWindows(command, options) : command;
  if (!program) return { ...output, ending: { type: 'not-started', code: 'ENOENT' } };
  let child: ChildProcess;
  try {
    child = spawn(program, args, {
      cwd: options.cwd,
      env: { ...process.env, ...options.env },
      stdio: ['ignore', 'pipe', 'pipe'],
      detached: IN_OWN_SESSION,
      windowsHide: true,
    });
  } catch (error) {
    return { ...output, ending: notStarted(error) };
  }
  // Ctrl-C does not reach another session.
  const callOff = atEnd(() => kill(child));
  const ending = await endingOf(child, output, options);
  if (ending?.type !== 'exited') kill(child);
  callOff();
  child.stdout?.destroy();
  child.stderr?.destroy();
  if (!ending) throw options.signal?.reason;
  return { ...output, ending };
}

/** The output of a program that comes with Windows. Empty if it cannot run. */
export async function runSystemProgram(name: string, args: readonly string[]): Promise<string> {
  const limits = { timeoutMs: 30_000, mostOutput: 2 ** 26 };
  return (await runProcess(systemProgram(name), args, limits)).stdout;
}
