import { check } from './marked';

const HEAD = 'apiVersion: v1\nkind: Pod\nspec:\n';

/** For each finding of one rule in a Pod with this spec, with no cluster: the text that it marks, and the spec after its first fix. */
export function firstFixes(rule, spec) {
  const text = HEAD + spec;
  const { findings, fixes } = check(text, undefined);
  return Promise.all(
    findings
      .filter((finding) => finding.rule === rule)
      .map(async (finding) => [
        text.slice(finding.location.start, finding.location.end),
        (await fixes(finding))[0]?.text.slice(HEAD.length),
      ]),
  );
}
