import path from 'node:path';
import { CommanderError, type Command } from 'commander';
import { spelledAsOnDisk } from '../engine/inputs';
import { commandNamed, createProgram, isCommandName, type CommandName } from './program';

export class UsageError extends Error {}

export const STDIN = '-';
const FORMATS = ['text', 'json', 'sarif', 'github'] as const;
const LEVELS = ['error', 'warning', 'unknown'] as const;
const MOST_PROCESSES = 64;

/** File names are absolute. */
export interface Options {
  command: CommandName | 'help' | 'version';
  /** The command that `help` is about. */
  helpOn?: CommandName;
  paths: string[];
  snapshots: string[];
  context?: string;
  kubeconfig?: string;
  namespace?: string;
  values: string[];
  targets: string[];
  format: (typeof FORMATS)[number];
  failOn: (typeof LEVELS)[number];
  together: boolean;
  allNodes: boolean;
  download?: boolean;
  runHelmfile?: boolean;
  confine?: boolean;
  baseline?: string;
  ignoreMissing?: boolean;
  forceExclude?: boolean;
  processes?: number;
  diff?: boolean;
  changeIntent?: boolean;
  output?: string;
  pods: boolean;
  without: string[];
  each?: string;
  changes: string[];
}

/** What the program read: every value of each option, in order. */
interface GivenOptions {
  snapshot?: string[];
  context?: string[];
  kubeconfig?: string[];
  namespace?: string[];
  values?: string[];
  target?: string[];
  format?: string[];
  failOn?: string[];
  output?: string[];
  baseline?: string[];
  processes?: string[];
  ignoreMissing?: boolean;
  forceExclude?: boolean;
  diff?: boolean;
  changeIntent?: boolean;
  together?: boolean;
  allNodes?: boolean;
  download?: boolean;
  runHelmfile?: boolean;
  confine?: boolean;
  pods: boolean;
  without?: string[];
  each?: string[];
  change?: string[];
  stdio?: boolean;
  help?: boolean;
  version?: boolean;
}

const NOTHING: Omit<Options, 'command'> = {
  paths: [],
  snapshots: [],
  values: [],
  targets: [],
  format: 'text',
  failOn: 'error',
  together: false,
  allNodes: false,
  pods: true,
  without: [],
  changes: [],
};

/** Returns commander's error, if it has one, since a request for help goes before it. */
function parseInto(program: Command, args: string[]): UsageError | undefined {
  try {
    program.parse(args, { from: 'user' });
    return undefined;
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.code === 'commander.help') return undefined;
    return new UsageError(error.message.replace(/^error: /, ''));
  }
}

/** As in `--help=true`, or `help` beside an option that commander stopped at. */
function asksDespiteError(what: 'help' | 'version', args: string[]): boolean {
  const firstWord = args.find((arg) => !arg.startsWith('-'));
  return firstWord === what || args.some((arg) => arg.startsWith(`--${what}=`));
}

/** Commander lets through another command's option, an empty value, and an option in the place of a value. */
function checkGivenOptions(program: Command, name: CommandName, args: string[]): void {
  const accepted = commandNamed(program, name)?.options.map(({ long }) => long) ?? [];
  const isNoValue = (value: string) =>
    value === '' || (value.startsWith('--') && args.includes(value));
  for (const option of program.options) {
    const key = option.attributeName();
    if (program.getOptionValueSource(key) !== 'cli') continue;
    if (!accepted.includes(option.long))
      throw new UsageError(`${option.long} is not an option of ${name}.`);
    if (option.required && (program.getOptionValue(key) as string[]).some(isNoValue))
      throw new UsageError(`${option.long} needs a value.`);
  }
}

function checkPaths(command: CommandName, paths: string[], mayBeNone = false): void {
  const needsPaths = ['check', 'explain', 'fix'].includes(command);
  const readsPipe = command === 'check' || command === 'explain';
  if (needsPaths && paths.length === 0 && !mayBeNone)
    throw new UsageError(
      readsPipe
        ? `Name what to ${command}: a file, a folder, a chart, a kustomization, or - for standard input.`
        : `Name what to ${command}: a file, a folder, a chart or a kustomization.`,
    );
  if (!needsPaths && !['pending', 'init'].includes(command) && paths.length > 0)
    throw new UsageError(`${command} takes only options, and "${paths[0]}" is not one.`);
  if (!readsPipe && paths.includes(STDIN))
    throw new UsageError(`${command} needs files, and cannot read standard input.`);
  if (command === 'init' && paths.length > 1) throw new UsageError('init takes one folder.');
}

export function requireTextOrJson({ command, format }: Options): void {
  if (format !== 'text' && format !== 'json')
    throw new UsageError(`${command} has no format "${format}". Use text or json.`);
}

/** The last value counts, and the first choice is the default. */
function chosen<T extends string>(
  what: string,
  choices: readonly [T, ...T[]],
  values: string[] = [],
): T {
  const written = values.at(-1) ?? choices[0];
  const choice = choices.find((each) => each === written);
  if (!choice)
    throw new UsageError(`Unknown ${what} "${written}". Use one of: ${choices.join(', ')}.`);
  return choice;
}

function processCount(written: string | undefined): number | undefined {
  if (written === undefined) return undefined;
  const count = /^\d+$/.test(written) ? Number(written) : 0;
  if (count >= 1 && count <= MOST_PROCESSES) return count;
  throw new UsageError(
    `--processes takes a number from 1 to ${MOST_PROCESSES}, and "${written}" is not one.`,
  );
}

export const absolutePath = (typed: string): string => spelledAsOnDisk(path.resolve(typed));

function absoluteFiles(flag: string, files: string[] = []): string[] {
  if (files.includes(STDIN))
    throw new UsageError(`${flag} needs a file. Only manifests can come from standard input.`);
  return files.map(absolutePath);
}

export function parseOptions(args: string[]): Options {
  const program = createProgram();
  const error = parseInto(program, args);
  const given = program.opts<GivenOptions>();
  const [command, ...paths] = program.args;
  const asksFor = (what: 'help' | 'version') =>
    given[what] || command === what || (error && asksDespiteError(what, args));
  if (asksFor('help'))
    return { ...NOTHING, command: 'help', helpOn: program.args.find(isCommandName) };
  if (asksFor('version')) return { ...NOTHING, command: 'version' };
  if (error) throw error;
  if (!isCommandName(command))
    throw new UsageError(
      'Name a command: init, check, explain, fix, pending, what-if, snapshot or lsp.',
    );
  checkGivenOptions(program, command, args);
  // A list of changed files may be empty.
  checkPaths(command, paths, given.ignoreMissing);
  if (command === 'lsp' && !given.stdio)
    throw new UsageError(
      'The language server talks over standard input and output: schedlint lsp --stdio',
    );
  return {
    command,
    paths: paths.map((each) => (each === STDIN ? each : absolutePath(each))),
    snapshots: absoluteFiles('--snapshot', given.snapshot),
    context: given.context?.at(-1),
    kubeconfig: absoluteFiles('--kubeconfig', given.kubeconfig).at(-1),
    namespace: given.namespace?.at(-1),
    values: absoluteFiles('--values', given.values),
    targets: given.target ?? [],
    format: chosen('format', FORMATS, given.format),
    failOn: chosen('level', LEVELS, given.failOn),
    together: given.together ?? false,
    allNodes: given.allNodes ?? false,
    download: given.download,
    runHelmfile: given.runHelmfile,
    confine: given.confine,
    baseline: absoluteFiles('--baseline', given.baseline).at(-1),
    ignoreMissing: given.ignoreMissing,
    forceExclude: given.forceExclude,
    processes: processCount(given.processes?.at(-1)),
    diff: given.diff,
    changeIntent: given.changeIntent,
    output: absoluteFiles('--output', given.output).at(-1),
    pods: given.pods,
    without: given.without ?? [],
    each: given.each?.at(-1),
    changes: absoluteFiles('--change', given.change),
  };
}
