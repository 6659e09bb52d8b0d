// The commands and their options, with their help.
import { Command, Option } from 'commander';

const CLUSTER = {
  '--snapshot <file>':
    'A saved snapshot, a folder of dumps, or the output of "kubectl get nodes -o yaml". Repeat it to add files up',
  '--context <name>': 'Read the live cluster of this kubeconfig context',
  '--kubeconfig <file>': 'Read a live cluster through this kubeconfig',
};
const RENDERING = {
  '--values <file>': 'A Helm values file. Repeat it as with helm',
  '--download': 'Fetch missing charts and remote bases into the cache, with your helm and git',
  '--run-helmfile': 'Run helmfile where its templates are not plain. They can run any program',
  '--confine': 'Read no values, dependency or link that lies outside the repository',
};
const CHECK = {
  ...CLUSTER,
  '-n, --namespace <name>': 'For manifests that name none',
  '--target <name>': 'Only the files of this target of .schedlint.yaml. May be repeated',
  '--together': 'Place all the checked files together, as one release',
  '--format <format>': 'text (default), json, sarif or github',
  '--fail-on <level>': 'error (default), warning, or unknown: also what was not fully judged',
  '--baseline <report>': 'An earlier JSON report, whose findings are only counted',
  '--ignore-missing': 'Pass over paths that do not exist, as a list of changed files may have',
  '--force-exclude': 'Leave out what .schedlint.yaml excludes, even if it is named',
  ...RENDERING,
};

const PATHS = 'A path is a file, a folder, a Helm chart, a kustomization, or - for standard input.';
const WHICH_CLUSTER = `With no cluster named, the targets in .schedlint.yaml decide.
Nothing is contacted without --context, --kubeconfig, --download or --run-helmfile.`;
const EXIT_STATUS = 'Exit status: 0 clean, 1 a finding at or above --fail-on, 2 could not check.';
const EXAMPLE = `Example:
  kubectl get nodes -o yaml > nodes.yaml
  schedlint check deploy/ --snapshot nodes.yaml`;

interface CommandDefinition {
  summary: string;
  usage: string;
  /** The description of each, by its flags. */
  options: Record<string, string>;
  /** Paragraphs that end its help. */
  notes: string[];
}

const COMMANDS = {
  init: {
    summary: 'Set up a repository, so that "schedlint check ." needs no option',
    usage: '[folder] [options]',
    options: {
      ...CLUSTER,
      '-n, --namespace <name>': 'For manifests that name none',
      '--target <name>': 'An environment that runs on this cluster. May be repeated',
      '--no-pods': 'Leave running pods out of the snapshot',
    },
    notes: [
      'It writes .schedlint.yaml and, if given a cluster, a snapshot. It never overwrites a file.',
      'Example:\n  schedlint init --context prod',
    ],
  },
  check: {
    summary: 'Report what keeps pods from running',
    usage: '<path...> [options]',
    options: {
      ...CHECK,
      '--processes <count>':
        'How many share the plain files. By default up to 4, for a large check',
    },
    notes: [PATHS, WHICH_CLUSTER, EXIT_STATUS, EXAMPLE],
  },
  explain: {
    summary: 'Show why, node by node',
    usage: '<path...|kind/name> [options]',
    options: { ...CHECK, '--all-nodes': "List every node, not just each pool's nearest" },
    notes: [
      PATHS,
      'pod/NAME, deployment/NAME and the like are objects of the cluster, unless such a path exists.',
      WHICH_CLUSTER,
      'Examples:\n  schedlint explain web.yaml --snapshot nodes.yaml\n  schedlint explain deployment/web -n shop --context prod',
    ],
  },
  fix: {
    summary: 'Apply the fixes that keep the intent',
    usage: '<path...> [options]',
    options: {
      '--diff': 'Print a unified diff, and write nothing',
      '--change-intent': 'Also apply fixes that ask for something else, such as another pool',
      ...CHECK,
    },
    notes: [
      WHICH_CLUSTER,
      'The exit status is that of check on the result.',
      'Example:\n  schedlint fix deploy/ --diff --snapshot nodes.yaml',
    ],
  },
  pending: {
    summary: "Explain the cluster's Pending pods",
    usage: '[path...] [options]',
    options: {
      ...CLUSTER,
      '-n, --namespace <name>': 'Only the pods of this namespace',
      '--target <name>': 'Use the cluster of this target of .schedlint.yaml',
      '--format <format>': 'text (default) or json',
      ...RENDERING,
    },
    notes: [
      'The paths are searched for the lines that cause them.',
      'Exit status: 0 no pod waits, 1 a pod is Pending or cannot be created, 2 could not tell.',
      'Example:\n  schedlint pending --context prod',
    ],
  },
  'what-if': {
    summary: 'Try a drain or a change to a pool, and see what it strands',
    usage: '[options]',
    options: {
      '--without <nodes>': 'Drain a node, or those with LABEL=VALUE. May be repeated',
      '--each <label>': 'Drain the nodes of each value of this label in turn',
      '--change <file>':
        'An edited NodePool, an eksctl file or a Terraform plan as JSON. May be repeated',
      ...CLUSTER,
      '-n, --namespace <name>': 'Where to read what may not be listed in all namespaces',
      '--target <name>': 'Use the cluster of this target of .schedlint.yaml',
      '--format <format>': 'text (default) or json',
    },
    notes: [
      'Nothing is changed in the cluster.',
      'Exit status: 0 every pod gets a node, 1 a pod stays Pending or a budget blocks, 2 could not tell.',
      'Example:\n  schedlint what-if --each topology.kubernetes.io/zone --context prod',
    ],
  },
  snapshot: {
    summary: 'Save a cluster to a file that is safe to commit',
    usage: '--output <file> [options]',
    options: {
      ...CLUSTER,
      '-n, --namespace <name>': 'Where to read what may not be listed in all namespaces',
      '-o, --output <file>': 'Where to write',
      '--no-pods': 'Leave out running pods, the part that changes most',
    },
    notes: ['Example:\n  schedlint snapshot --context prod --output prod.json'],
  },
  lsp: {
    summary: 'Run the language server',
    usage: '--stdio',
    options: {
      '--stdio': 'Talk over standard input and output',
      '--clientProcessId <id>': 'Exit when this process does. Language clients add it',
    },
    notes: [],
  },
} satisfies Record<string, CommandDefinition>;
export type CommandName = keyof typeof COMMANDS;

export const isCommandName = (name: string | undefined): name is CommandName =>
  name !== undefined && Object.hasOwn(COMMANDS, name);

const paragraphs = (notes: string[]): string => notes.map((note) => `\n${note}`).join('\n');
const append = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/**
 * An option may also come before its command, so the program itself reads them all, each with every
 * value that it was given. A command's own copies serve its help and "Did you mean".
 * The program prints nothing, and throws where it would exit.
 */
export function createProgram(): Command {
  const program = new Command('schedlint')
    .description(
      "Schedlint tells whether a Kubernetes workload's pods will get a node, which line stops them, and which edit fixes it.",
    )
    .usage('<command> [options]')
    .option('-v, --version', 'Show the version')
    .option('-h, --help', 'Show this help')
    .helpOption('-h, --help', 'Show this help')
    .helpCommand('help [command]', "Show a command's options")
    .addHelpText('after', paragraphs([PATHS, EXIT_STATUS, EXAMPLE]))
    .configureHelp({ subcommandTerm: (command) => `${command.name()} ${command.usage()}` })
    .configureOutput({ writeOut: () => undefined, writeErr: () => undefined })
    .exitOverride();

  const allFlags = new Set<string>();
  for (const [name, { summary, usage, options, notes }] of Object.entries(COMMANDS)) {
    const command = program.command(name).description(summary).usage(usage).allowExcessArguments();
    command.addHelpText('after', paragraphs(notes));
    for (const [flags, description] of Object.entries(options)) {
      command.option(flags, description);
      allFlags.add(flags);
    }
  }
  for (const flags of allFlags) {
    const option = new Option(flags).hideHelp();
    program.addOption(option.required ? option.argParser(append) : option);
  }
  return program;
}

export const commandNamed = (program: Command, name: string | undefined): Command | undefined =>
  program.commands.find((command) => command.name() === name);

/** One command's help, or else the whole program's. */
export function helpText(name: CommandName | undefined): string {
  const program = createProgram();
  const command = commandNamed(program, name) ?? program;
  const pieces: string[] = [];
  command.configureOutput({ writeOut: (text) => pieces.push(text) }).outputHelp();
  return pieces.join('');
}
