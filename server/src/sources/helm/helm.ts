import path from 'node:path';
import { stage, type Staged } from '../../io/scratch';
import { runTool, ToolError } from '../../io/tool';
import type { CustomKind } from '../../manifest/reading';
import { entryIn, once } from '../../model/collections';
import { documentTexts } from '../../yaml/split';
import { isIrrelevant } from '../documents';
import { digestOfFile, type ToolMemory } from '../tool-memory';
import { apiVersionFlag } from './api-version-flags';
import type { Capabilities } from './capabilities';

export interface Install extends Capabilities {
  release: string;
  isMadeUp: boolean;
  /** The chart may ask for APIs that did not fit on the command line. */
  lacksApiVersions: boolean;
  namespace?: string;
  /** The texts of the values files, lowest precedence first. */
  values: readonly string[];
  timeoutMs?: number;
  /** Where a version manager looks for its pin. */
  pinnedIn: string;
}

export interface HelmDocument {
  /** Helm's name for its template. */
  source: string;
  /** Tells it from the others, and stays the same when its name changes. */
  key: string;
  text: string;
}

const SKIP_SCHEMAS = '--skip-schema-validation';

/** Helm reads `--values` as a list. Quotes are kept for need, since Go misreads them behind a batch file. */
const asCsvField = (text: string): string =>
  /[",]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;

/** Helm keeps these from `.Files`, so no template sees their comments. */
const isDefaults = (name: string): boolean => /^(charts[\\/][^\\/]+[\\/])*values\.yaml$/.test(name);

function documentsIn(output: string, kinds: readonly CustomKind[] | undefined): HelmDocument[] {
  const documents: HelmDocument[] = [];
  const counts = new Map<string, number>();
  let source = '';
  for (const text of documentTexts(output)) {
    source = /^# Source: (.*?)\r?$/m.exec(text)?.[1] ?? source;
    const type = `${source} ${/^\s*kind: *["']?(\w+)/m.exec(text)?.[1]}`;
    const count = (counts.get(type) ?? 0) + 1;
    counts.set(type, count);
    if (!isIrrelevant(text, kinds)) documents.push({ source, key: `${type} ${count}`, text });
  }
  return documents;
}

/** Runs `helm template` on copies of one chart, in a scratch folder. */
export class Helm {
  private runs = 0;
  /** Helm before 3.16 lacks the flag. */
  private skipsSchemas = true;
  /** Of the files of each copy, by their names. */
  private readonly digests = new Map<string, Map<string, string>>();
  private readonly digestOfValues = once((text: string) => digestOfFile(text, true));

  constructor(
    readonly scratch: string,
    public install: Install,
    private readonly kinds: readonly CustomKind[] | undefined,
    private readonly signal: AbortSignal | undefined,
    readonly memory: ToolMemory,
  ) {}

  stage(copy: string, files: readonly (readonly [string, Staged])[]): Promise<void> {
    const digests = entryIn(this.digests, copy, () => new Map());
    for (const [name, content] of files) digests.set(name, digestOfFile(content, isDefaults(name)));
    return stage(path.join(this.scratch, copy), files);
  }

  /** All that goes into a run but the values. */
  inputsBesideValues(copy: string): unknown {
    const files = [...(this.digests.get(copy) ?? [])].filter(([name]) => !isDefaults(name));
    return [files, { ...this.install, values: undefined }];
  }

  async template(copy: string): Promise<HelmDocument[]> {
    return documentsIn(await this.output(copy), this.kinds);
  }

  private output(copy: string, overrides?: unknown): Promise<string> {
    const install = { ...this.install, values: this.install.values.map(this.digestOfValues) };
    const inputs = ['helm', [...(this.digests.get(copy) ?? [])], install, overrides];
    return this.memory.outputFor(inputs, () => this.run(copy, overrides));
  }

  private async run(copy: string, overrides?: unknown): Promise<string> {
    const {
      release,
      namespace = 'default',
      kubeVersion,
      apiVersions,
      values,
      timeoutMs,
      pinnedIn,
    } = this.install;
    this.runs += 1;
    const run = this.runs;
    const files = [...values, ...(overrides ? [JSON.stringify(overrides)] : [])].map(
      (text, index) => [`values-${run}-${index}.yaml`, text] as const,
    );
    await stage(this.scratch, files);
    const args = [
      'template',
      `--namespace=${namespace}`,
      '--skip-tests',
      ...(kubeVersion ? [`--kube-version=${kubeVersion}`] : []),
      ...apiVersions.map(apiVersionFlag),
      ...files.map(([name]) => `--values=${asCsvField(path.join(this.scratch, name))}`),
      '--',
      release,
      path.join(this.scratch, copy),
    ];
    const home = path.join(this.scratch, 'helm');
    const env = {
      HELM_NO_PLUGINS: '1',
      HELM_PLUGINS: home,
      HELM_CACHE_HOME: home,
      HELM_CONFIG_HOME: home,
      HELM_DATA_HOME: home,
      HELM_DEBUG: 'false',
      NO_COLOR: '1',
    };
    const attempt = (flags: string[]) =>
      runTool('helm', args.toSpliced(1, 0, ...flags), {
        cwd: this.scratch,
        pinnedIn,
        env,
        signal: this.signal,
        timeoutMs,
      });
    try {
      return await attempt(this.skipsSchemas ? [SKIP_SCHEMAS] : []);
    } catch (error) {
      if (!(error instanceof ToolError) || !error.message.includes(`unknown flag: ${SKIP_SCHEMAS}`))
        throw error;
      this.skipsSchemas = false;
      return attempt([]);
    }
  }

  /** For a run without which only less is learnt. */
  async tryTemplate(copy: string, overrides?: unknown): Promise<HelmDocument[] | undefined> {
    const output = await this.tryOutput(copy, overrides);
    return output === undefined ? undefined : documentsIn(output, this.kinds);
  }

  tryOutput(copy: string, overrides?: unknown): Promise<string | undefined> {
    return this.output(copy, overrides).catch((error: unknown) => {
      if (error instanceof ToolError) return undefined;
      throw error;
    });
  }
}
