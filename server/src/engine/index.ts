// The engine's entry. `text.ts`, `inputs.ts`, `layout.ts` and `syntax.ts` are smaller ones, which load by themselves.
export { MOST_COMPLETIONS, type Completion } from '../features/completion';
export type { PendingWorkload } from '../features/pending';
export type { Outlook, PlacementReport } from '../features/placement-report';

export type { Fix } from '../features/report';
export type { PoolChoice } from '../features/run-on';
export type { Severity } from '../diagnosis/draft-finding';
export { code as markdownCode, withoutMarkup } from '../features/hover/markdown';
export type { Config, TargetConfig } from '../io/config/config';
export { isNamespace } from '../io/config/reader';
export { didYouMean } from '../io/config/reader';
export { workloadKey } from '../model/workload-id';
export { RULES } from '../rules';
export { looseUnit } from '../sources/plain/source';
export { isConfigFile } from '../sources/project/project';
export type { SkippedFile } from '../sources/source';
export { jobKey, unitKey, type Job, type Unit } from '../sources/unit';
export type { Span } from '../yaml/source';
export { largestDocumentLength, splitDocuments } from '../yaml/split';
export { LineIndex } from '../yaml/text';
export { listContexts, openCluster, saveSnapshot, type OpenCluster } from '../io/open-cluster';
export type { Analysis, ReportedFinding, ReportedWorkload } from './analysis';
export type { Audience, AudienceOptions } from './audience';
export { MOST_FIXES } from '../features/fixes';
export type { Check, Delay } from './check';
export type { ParseAside } from './parse-ahead';
export type { AnalysedPart } from './check-all';
export {
  chooseTarget,
  isChosen,
  unaskedKinds,
  type ClusterChoice,
  type ClusterRequest,
  type TargetChoice,
  type TargetSettings,
} from './clusters';
export type { CoverageEntry } from './coverage';
export { definesUnit, Engine, nounOf, takesValues } from './engine';
export { configFindings, findingsInConfigText } from './findings';
export { Mending, type AppliedFix, type ChangedText } from './mending';
export { explainObject, readObjectName, type ObjectName } from '../features/pending/live-object';
export { setUpRepository, type SetUpReport } from './set-up/set-up';
export { FindingMerger, type MergedFinding } from './merge';
export { download, needsTool } from './tools';
export { remoteKey, remoteName, type Remote } from '../model/remote';
export type { WhatIfReport } from '../features/what-if/report';
export { askWhatIf, mayChangePools, whatIfChoices } from './what-if/what-if';
