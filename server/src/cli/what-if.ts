import path from 'node:path';
import { askWhatIf, Engine } from '../engine';
import { InputError, NotTextError } from '../engine/inputs';
import { whatIfText } from '../engine/layout';
import { withOneCluster } from './clusters';
import { safeJson } from './format/json';
import { absolutePath, requireTextOrJson, UsageError, type Options } from './options';
import { HAS_FINDINGS, showsStatus, showStatus, tell, terminal, writeOut } from './output';

/** In a log, a line this often shows that the work goes on. */
const LOG_EVERY_MS = 5000;

/** Terraform saves a plan as a zip file. */
function readChange(file: string, engine: Engine): Promise<string> {
  return engine.read(file).catch((error: unknown) => {
    if (!(error instanceof NotTextError)) throw error;
    throw new InputError(
      `${path.basename(file)} is not UTF-8 text. If it is a Terraform plan, pass the output of "terraform show -json PLAN".`,
    );
  });
}

function progressReporter(): (done: number, total: number) => void {
  let loggedAt = performance.now();
  return (done, total) => {
    const text = `Tried ${done} of ${total} scenarios`;
    if (showsStatus()) return showStatus(text);
    if (performance.now() - loggedAt < LOG_EVERY_MS) return;
    loggedAt = performance.now();
    tell(text);
  };
}

export async function whatIf(options: Options): Promise<number> {
  const { without, each, format } = options;
  requireTextOrJson(options);
  if (without.length + options.changes.length === 0 && each === undefined) {
    throw new UsageError(
      'Say what to try: --without NODE, --without LABEL=VALUE, --each LABEL or --change FILE.',
    );
  }
  const engine = new Engine({ roots: [absolutePath('.')] });
  const changes: { file: string; text: string }[] = [];
  for (const file of options.changes) changes.push({ file, text: await readChange(file, engine) });
  return withOneCluster(options, engine, async ({ cluster }) => {
    const question = { without, each, changes };
    const report = await askWhatIf(cluster, question, { onProgress: progressReporter() });
    await writeOut(
      format === 'json' ? [`${safeJson(report, 2)}\n`] : whatIfText(report, terminal()),
    );
    return report.scenarios.some(({ outlook }) => outlook === 'bad') ? HAS_FINDINGS : 0;
  });
}
