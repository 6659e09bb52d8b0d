// Tries the edits that a source proposes for a value that reaches no pod.
import type { Renderer, TextProposal } from '../yaml/source';
import { outcomeOf } from './fix-outcome';
import type { Fix, Report } from './report';
import {
  caveatsOf,
  changedWorkloads,
  namesWith,
  sideEffectsOf,
  type FindUsers,
} from './side-effects';

/** An edit works if some pod then gets the value. What the value turns out to mean is told in the title. */
export async function textFixesFor(
  report: Report,
  proposals: readonly TextProposal[],
  means: { renderer: Renderer; findUsers: FindUsers; signal?: AbortSignal },
): Promise<Fix[]> {
  const fixes: Fix[] = [];
  for (const { title, edits, changesIntent = false } of proposals) {
    const edited = await means.renderer.render(edits, means.signal);
    const [workload] = changedWorkloads(report.workloads, edited);
    const after = workload && (await report.judgeAgain(workload, edited, false));
    if (!after || after.verdict === 'rejected') continue;
    const { others } = await means.findUsers(edits.map(({ file }) => file));
    const made = { report, workload, edits, edited, declaresAnew: false };
    const effects = await sideEffectsOf(made, others, means.signal);
    const ending = [outcomeOf(workload, after), ...caveatsOf(effects)].join('; ');
    const harmsOthers = namesWith('harmed', effects).length > 0;
    fixes.push({ title: `${title} (${ending})`, edits, changesIntent, harmsOthers });
  }
  return fixes;
}
