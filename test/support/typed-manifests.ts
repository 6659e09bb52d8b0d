// Manifests as people type them. `«…»` marks each range that is reported; a manifest with no mark is valid.
// test/cluster/validation.test.ts holds every verdict, and every first repair, against the real API server.
import { parseManifest } from '../../server/src/manifest/parse';
import { applyEdits } from '../../server/src/manifest/text';
import { readWorkloads } from '../../server/src/manifest/workloads';

const indent = (text, width) => text.replaceAll('\n', `\n${' '.repeat(width)}`);
const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';
const PREFERRED = 'preferredDuringSchedulingIgnoredDuringExecution';
const CONTAINERS = 'containers:\n- name: app\n  image: app:1';
const TEMPLATE = `template:\n  metadata:\n    labels: {app: web}\n  spec:\n    ${indent(CONTAINERS, 4)}`;
const JOB_TEMPLATE = `${TEMPLATE}\n    restartPolicy: Never`;
const SELECTOR = 'selector:\n  matchLabels: {app: web}';

const object = (kind, spec, apiVersion = 'apps/v1') => `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata:\n  name: web\nspec:\n  ${indent(spec, 2)}\n`;
const controller = (kind, fields) => object(kind, `${fields}\n${SELECTOR}\n${TEMPLATE}`);
const deployment = (fields) => controller('Deployment', fields);
/** `fields` follow the container, so those indented by two belong to it. */
const pod = (fields) => object('Deployment', `${SELECTOR}\n${TEMPLATE}\n    ${indent(fields, 4)}`);
const barePod = (fields, metadata = '') => object('Pod', `${CONTAINERS}\n${fields}`, 'v1').replace('web\n', `web\n${metadata}`);
const container = (fields) => pod(`  ${indent(fields, 2)}`);
const resources = (flow) => container(`resources: ${flow}`);
const toleration = (flow) => pod(`tolerations:\n- ${flow}`);
const nodeAffinity = (fields) => pod(`affinity:\n  nodeAffinity:\n    ${indent(fields, 4)}`);
const nodeTerm = (fields) => nodeAffinity(`${REQUIRED}:\n  nodeSelectorTerms:\n  - ${indent(fields, 4)}`);
const requirement = (flow) => nodeTerm(`matchExpressions:\n- ${flow}`);
const antiAffinity = (fields) => pod(`affinity:\n  podAntiAffinity:\n    ${indent(fields, 4)}`);
const podTerm = (fields) => antiAffinity(`${REQUIRED}:\n- topologyKey: zone\n  ${indent(fields, 2)}`);
const spread = (fields) => pod(`topologySpreadConstraints:\n- maxSkew: 1\n  topologyKey: zone\n  whenUnsatisfiable: DoNotSchedule\n  ${indent(fields, 2)}`);
const claim = (flow) => controller('StatefulSet', `volumeClaimTemplates:\n- metadata: {name: data}\n  ${flow}`);
const PICKS_WEB = 'labelSelector: {matchLabels: {app: web}}';
const ONE_GI = 'resources: {requests: {storage: 1Gi}}';

export const TYPED_MANIFESTS = [
  ...['«true»', '«yes»', '«Off»', '«y»', '«5»', '«1.10»', '«0x1F»', '«017»', '«1e3»', '«1_000»', '"true"', '2024-01-01', '1.2.3', '0x', 'tRue', '""', '', 'null', '!!str 5',
    '«a b»', '«"ssd "»', '«-a»', '«ssd,hdd»', `«${'a'.repeat(64)}»`, 'a'.repeat(63), '«12:30»', '«日本»'].map((value) => pod(`nodeSelector:\n  disk: ${value}`)),
  ...['«a/b/c»', '«Example.com/a»', '«"/a"»', '«a b»', '«a_»', 'example.com/A_b.c', '5', 'yes', 'constructor'].map((key) => pod(`nodeSelector:\n  ${key}: ssd`)),
  pod('nodeSelector:\n  «__proto__»: ssd'),
  pod('nodeSelector:\n  «disk»: [ssd, nvme]'),
  pod('«nodeSelector»:\n- disk: ssd\n- zone: a'),
  pod('«nodeSelector»:\n- key: disk\n  value: ssd'),
  pod('nodeSelector: «[disk=ssd]»'),
  pod('nodeSelector: «disk=ssd,zone=a»'),
  pod('nodeSelector:\n  «disk:ssd»'),
  pod('nodeSelector: «ssd»'),
  pod('nodeSelector: «""»'),
  pod('nodeSelector: «[]»'),
  pod('nodeSelector:\n  «matchLabels»:\n    disk: ssd'),
  pod('nodeSelector:\n  «matchExpressions»:\n  - {key: disk, operator: Exists}'),
  pod('nodeSelector:\n  disk: ssd\n  «tolerations»:\n  - operator: Exists'),
  pod('nodeSelector:\n  disk: true\n  disk: ssd'),
  pod('nodeSelector:\n  disk: true\n  <<: {disk: ssd}'),
  pod('nodeSelector:\n  <<: {disk: true}\n  disk: ssd'),
  pod('nodeSelector:\n  <<: [{disk: ssd}, {disk: true}]'),
  pod('nodeSelector:\n  disk: ssd\n  <<: {disk: «true»}'),
  pod('nodeSelector: {}\ntolerations: []\naffinity: {}'),
  pod('nodeSelector:\ntolerations:\naffinity:\n  nodeAffinity:'),
  pod('«nodeselector»:\n  disk: «true»'),
  ...['«NodeSelector»', '«node-selector»', '«nodeSelectors»', '«nodeSelecter»', '«selector»'].map((key) => pod(`${key}:\n  disk: ssd`)),
  pod('nodeselector:'),
  pod('«nodeselector»: {}'),
  container('«nodeSelector»:\n  disk: ssd'),
  container('«nodeselector»:\n  disk: ssd'),
  container('«tolerations»:\n- operator: Exists'),
  deployment('«nodeSelector»:\n  disk: ssd'),
  deployment('«priorityClassName»: system-node-critical'),
  `${deployment('replicas: 1')}«affinity»: {}\n`,
  `${deployment('paused: false')}«replicas»: 2\n`,
  barePod('«replicas»: 2'),
  barePod('', '  «nodeSelector»: {disk: ssd}\n'),
  barePod('', '  labels: {version: «1.0»}\n'),
  barePod('', '  namespace: «Default»\n'),
  object('CronJob', `schedule: "* * * * *"\njobTemplate:\n  spec:\n    «nodeSelector»: {disk: ssd}\n    ${indent(JOB_TEMPLATE, 4)}`, 'batch/v1'),
  object('Deployment', `${SELECTOR}\ntemplate:\n  metadata:\n    labels: {app: web}\n  «${indent(CONTAINERS, 2).replace(':', '»:')}`),

  ...['{operator: Exists}', '{key: a}', '{key: a, value: b, effect: ""}', '{key: a, operator: Exists, value: ""}', '{key: a, effect: NoExecute, tolerationSeconds: -1}',
    '{key: a, operator: Exists, «value: b»}', '{key: a, operator: «exists»}', '{key: a, operator: «In», value: b}', '{key: a, operator: «NotEqual», value: b}',
    '{key: a, effect: «NoScheduled»}', '{key: a, effect: «noexecute»}', '{key: a, effect: «Never»}', '{key: a, value: «true»}', '{key: a, value: «a b»}',
    '{key: a, «tolerationSeconds: 5»}', '{key: a, effect: NoExecute, tolerationSeconds: «"60"»}', '{key: a, effect: NoExecute, tolerationSeconds: «60s»}',
    '{key: «"a=b:NoSchedule"»}', '{«key: "*"», operator: Exists}', '«{effect: NoSchedule}»', '«{}»', '{operator: «Equal», value: b}', '{key: a, «values»: [b]}',
    '{key: a, «efect»: NoSchedule}', '{«Key»: a}', '{key: a, «reason»: b}', '«a=b:NoSchedule»', '{key: a, operator: «Gt», value: b}', '{key: a, value: «[b]»}',
  ].map(toleration),
  pod('tolerations:\n«-»'),
  pod('«tolerations»:\n  key: a\n  operator: Exists'),
  pod('tolerations: «{}»'),
  pod('tolerations:\n- key: a\n- «operator: Exists»\n- effect: NoSchedule'),
  pod('tolerations:\n- key: a\n- operator: Exists'),
  pod('«toleration»:\n- key: a'),
  pod('«taints»:\n- key: a'),

  ...['{key: a, operator: Gt, values: ["4"]}', '{key: a, operator: Gt, values: [four]}', '{key: a, operator: In, values: [""]}', '{key: a, operator: Exists, values: []}',
    '{key: a, operator: Gt, values: [«4»]}', '{key: a, operator: Lt, values: [«"-4"»]}', '{key: a, operator: Gt, values: «["1", "2"]»}', '{key: a, operator: «In»}',
    '{key: a, operator: NotIn, values: «[]»}', '{key: a, operator: DoesNotExist, values: «[b]»}', '{key: a, operator: «in», values: [b]}',
    '{key: a, operator: «NotEqual», values: [b]}', '{key: a, operator: «NotExists»}', '«{key: a, values: [b]}»', '{key: a, operator: In, values: «b»}',
    '{key: a, operator: In, «value»: b}', '{key: a, operator: In, values: [«true»]}', '{key: a, operator: In, values: [«"b, c"»]}', '{key: a, operator: In, values: [«m5.*»]}',
    '{key: «a b», operator: Exists}', '{key: a, operator: In, values: [null]}',
  ].map(requirement),
  nodeTerm('{}'),
  nodeTerm('matchExpressions: []'),
  nodeTerm('«matchExpression»:\n- {key: a, operator: Exists}'),
  nodeTerm('«matchExpressions»:\n  key: a\n  operator: Exists'),
  nodeTerm('«key»: a\noperator: In\nvalues: [b]'),
  nodeTerm('matchExpressions:\n- key: a\n  operator: In\n«values»: [b]'),
  nodeTerm('«matchLabels»: {a: b}'),
  nodeTerm('«weight»: 1\nmatchExpressions:\n- {key: a, operator: Exists}'),
  ...['{key: metadata.name, operator: NotIn, values: [a]}', '{key: «disk», operator: In, values: [a]}', '{key: «name», operator: In, values: [a]}',
    '{key: metadata.name, operator: In, values: «[a, b]»}', '{key: metadata.name, operator: In, values: [«Node_1»]}'].map((flow) => nodeTerm(`matchFields:\n- ${flow}`)),
  nodeAffinity(`«${REQUIRED}»: {}`),
  nodeAffinity(`${REQUIRED}:\n  «nodeSelectorTerms: []»`),
  nodeAffinity(`${REQUIRED}:\n  «nodeSelectorTerms»:`),
  nodeAffinity(`«${REQUIRED}»:\n- matchExpressions:\n  - {key: a, operator: Exists}`),
  nodeAffinity(`«${REQUIRED}»:\n- nodeSelectorTerms:\n  - matchExpressions:\n    - {key: a, operator: Exists}`),
  nodeAffinity(`${REQUIRED}:\n  «matchExpressions»:\n  - {key: a, operator: Exists}`),
  nodeAffinity(`${REQUIRED}:\n  «nodeSelectorTerms»:\n    matchExpressions:\n    - {key: a, operator: Exists}`),
  nodeAffinity('«nodeSelectorTerms»:\n- matchExpressions:\n  - {key: a, operator: Exists}'),
  nodeAffinity('«requiredDuringSchedulingRequiredDuringExecution»:\n  nodeSelectorTerms: [{}]'),
  nodeAffinity('«requiredDuringSchedulingIgnoreDuringExecution»:\n  nodeSelectorTerms: [{}]'),
  nodeAffinity(`«podAntiAffinity»:\n  ${REQUIRED}:\n  - topologyKey: zone`),
  ...['{weight: 100, preference: {}}', '{weight: 1}', '{weight: «0», preference: {}}', '«{preference: {}}»', '{weight: «"5"», preference: {}}', '{weight: «0.5», preference: {}}',
    '{weight: 1, preference: {matchExpressions: [{key: a, operator: In, values: ["a b"]}]}}', '{weight: 1, «matchExpressions»: [{key: a, operator: Exists}]}',
    '{weight: 1, «nodeSelectorTerms»: [{matchExpressions: [{key: a, operator: Exists}]}]}',
  ].map((flow) => nodeAffinity(`${PREFERRED}:\n- ${flow}`)),
  pod(`affinity:\n  «${REQUIRED}»:\n    nodeSelectorTerms: [{}]`),
  pod(`«nodeAffinity»:\n  ${REQUIRED}:\n    nodeSelectorTerms: [{}]`),
  pod('affinity:\n  «nodeAntiAffinity»: {}'),
  pod('affinity:\n  «nodeSelector»: {disk: ssd}'),

  ...[PICKS_WEB, 'labelSelector: {}', 'namespaceSelector: {}', 'namespaces: [«Shop»]', 'namespaces: «shop»', 'labelSelector:\n  «app»: web\n  tier: a', 'labelSelector: «app=web»',
    '«matchLabels»: {app: web}', '«labelSelector»:\n- matchLabels: {app: web}', 'labelSelector: {matchExpressions: [{key: a, operator: «Gt», values: ["1"]}]}',
    'labelSelector: {matchExpressions: [{key: a, operator: In, values: [«"a*"»]}]}', '«matchLabelKeys»: [app]', `${PICKS_WEB}\nmatchLabelKeys: [pod-template-hash]`,
    `${PICKS_WEB}\nmatchLabelKeys: [«app»]`, `${PICKS_WEB}\nmismatchLabelKeys: [app]`, 'labelSelector: {}\nmatchLabelKeys: [«a»]\nmismatchLabelKeys: [a]',
    'labelSelector: {matchLabels: {tier: a}}\nmatchLabelKeys: [tier]', 'labelSelector: {matchExpressions: [{key: app, operator: Exists}]}\nmatchLabelKeys: [«app»]',
    '«weight»: 100',
  ].map(podTerm),
  antiAffinity(`${REQUIRED}:\n- «${PICKS_WEB}»`),
  antiAffinity(`${REQUIRED}:\n- topologyKey: «a b»`),
  antiAffinity(`${REQUIRED}:\n- labelSelector:\n    matchLabels: {app: web}\n    «topologyKey»: zone`),
  antiAffinity(`${REQUIRED}:\n- ${PICKS_WEB}\n- «topologyKey: zone»`),
  antiAffinity(`${REQUIRED}:\n- «podAffinityTerm»: {topologyKey: zone}`),
  antiAffinity(`«${REQUIRED}»:\n  topologyKey: zone`),
  antiAffinity(`${REQUIRED}:\n- ${PICKS_WEB}\n«topologyKey»: zone`),
  antiAffinity(`${PREFERRED}:\n- weight: 1\n  «labelSelector»: {}\n  topologyKey: zone`),
  antiAffinity(`${PREFERRED}:\n- weight: «101»\n  podAffinityTerm: {topologyKey: zone}`),

  ...[PICKS_WEB, 'minDomains: 2', 'minDomains: «0»', 'nodeTaintsPolicy: «honor»', 'nodeAffinityPolicy: «Honour»', 'nodeTaintsPolicy: «""»', '«matchLabelKeys»: [app]',
    `${PICKS_WEB}\nmatchLabelKeys: [«app»]`, `${PICKS_WEB}\nmatchLabelKeys: [pod-template-hash]`, 'labelSelector: {matchLabels: {tier: a}}\nmatchLabelKeys: [tier]',
    '«selector»: {matchLabels: {app: web}}', '«mismatchLabelKeys»: [a]',
  ].map(spread),
  ...['{maxSkew: «0», topologyKey: a, whenUnsatisfiable: DoNotSchedule}', '«{topologyKey: a, whenUnsatisfiable: DoNotSchedule}»', '«{maxSkew: 1, topologyKey: a}»',
    '«{maxSkew: 1, whenUnsatisfiable: DoNotSchedule}»', '{maxSkew: 1, topologyKey: a b, whenUnsatisfiable: DoNotSchedule}',
    '{maxSkew: 1, topologyKey: a, whenUnsatisfiable: «ScheduleAnyways»}', '{maxSkew: 1, topologyKey: a, whenUnsatisfiable: ScheduleAnyway, «minDomains: 2»}',
    '{maxSkew: 1, topologyKey: a, whenUnsatisfiable: DoNotSchedule}\n- {maxSkew: 2, topologyKey: «a», whenUnsatisfiable: DoNotSchedule}',
    '{maxSkew: 1, topologyKey: a, whenUnsatisfiable: DoNotSchedule}\n- {maxSkew: 2, topologyKey: a, whenUnsatisfiable: ScheduleAnyway}',
  ].map((flow) => pod(`topologySpreadConstraints:\n- ${flow}`)),
  pod('affinity:\n  «topologySpreadConstraints»: []'),

  ...['«512MB»', '«1gi»', '«1 Gi»', '«1GiB»', '«64K»', '«"1,5Gi"»', '«lots»', '«""»', '«-1Gi»', '«true»', '1e9', '"1e9"', '1.5Gi', '.5Gi', '+1Gi', '100m', '" 1Gi"', '0', 'null', 'Gi', '1.Gi']
    .map((value) => resources(`{requests: {memory: ${value}}}`)),
  ...['{requests: {cpu: «2 cores»}}', '{requests: {cpu: 0.0001}}', '{requests: {cpu: «2»}, limits: {cpu: 500m}}', '{requests: {cpu: 1000m}, limits: {cpu: 1}}',
    '{requests: {memory: «1Gi»}, limits: {memory: 1G}}', '{requests: {«CPU»: 1}}', '{requests: {«mem»: 1Gi}}', '{requests: {«storage»: 1Gi}}', '{limits: {«gpu»: 1}}',
    '{limits: {nvidia.com/gpu: 1}}', '{requests: {«nvidia.com/gpu: 1»}}', '{limits: {nvidia.com/gpu: «0.5»}}', '{requests: {nvidia.com/gpu: «1»}, limits: {nvidia.com/gpu: 2}}',
    '{requests: {«nvidia.com/gpu: 0»}}', '{limits: {«requests.nvidia.com/gpu»: 1}}', '{requests: {kubernetes.io/a: 500m}}', '{limits: {hugepages-2Mi: 4Mi, cpu: 1}}',
    '{limits: {hugepages-2Mi: «3Mi», cpu: 1}}', '{limits: {«hugepages-2Mi»: 4Mi}}', '{limits: {«hugepages-2MB»: 4Mi, cpu: 1}}', '{requests: {«hugepages-2Mi: 4Mi», cpu: 1}}',
    '{«request»: {cpu: 1}}', '{«cpu»: 1, memory: 1Gi}', '{requests: {cpu: 1, «limits»: {cpu: 2}}}', '{requests: «[{cpu: 1}]»}', '{claims: []}',
  ].map(resources),
  container('«limits»:\n  cpu: 1'),
  container('«resource»:\n  limits: {cpu: 1}'),
  container('resources:\n  requests:\n  «cpu»: 1'),
  container('resources: &big {limits: {memory: «1GB»}}\n').replace(/ *\n$/, '      - {name: b, image: b, resources: *big}\n'),
  deployment('«resources»: {limits: {cpu: 1}}'),
  ...['{requests: {cpu: 2}, limits: {cpu: 3}}', '{requests: {cpu: «500m»}}', '{limits: {cpu: «500m»}}', '{limits: {cpu: «1»}}', '{limits: {«nvidia.com/gpu»: 1}}',
    '{requests: {memory: «2Gi»}, limits: {memory: 1Gi}}', '{limits: {«hugepages-2Mi»: 4Mi}}', '{requests: {memory: «100Mi»}}',
  ].map((flow) => pod(`  resources: {requests: {cpu: 1}, limits: {cpu: 2, memory: 512Mi}}\nresources: ${flow}`)),
  pod('os: {name: windows}\n«resources»: {limits: {cpu: 1}}'),

  ...['{containerPort: 80, hostPort: 80}', '{containerPort: 80, hostPort: «70000»}', '{containerPort: 80, hostPort: «"80"»}', '«{hostPort: 80}»', '{containerPort: 80, protocol: «tcp»}',
    '{containerPort: 80, «hostport»: 80}', '«80»', '{containerPort: 80, hostPort: 80}, {containerPort: 81, hostPort: «80»}', '{containerPort: 80}, {containerPort: 80, protocol: UDP}',
    '{containerPort: 80, hostPort: 80}, {containerPort: 81, hostPort: 80, hostIP: 10.0.0.1}', '{containerPort: 80, hostPort: 0}',
  ].map((flow) => container(`ports: [${flow}]`)),
  container('ports: [{containerPort: 80}]\n«hostPort»: 80'),
  pod('  ports: [{containerPort: 80, hostPort: «81»}]\nhostNetwork: true'),
  pod('  ports: [{containerPort: 80}]\n- {name: b, image: b, ports: [{containerPort: «80»}]}\nhostNetwork: yes'),
  pod('  ports: [{containerPort: 80, hostPort: 80}]\ninitContainers: [{name: b, image: b, ports: [{containerPort: 80, hostPort: 80}]}]'),
  pod('initContainers: [{name: b, image: b, ports: [{containerPort: 80, hostPort: 81}]}]\nhostNetwork: true'),
  pod('hostNetwork: «"true"»'),
  container('«hostNetwork»: true'),
  pod('initContainers: [{name: b, image: b, restartPolicy: always}]'),
  pod('initContainers: [{name: b, image: b, restartPolicy: Always}]'),

  ...['os: {name: linux}', 'os: {name: «Linux»}', 'os: «windows»', '«os»: {}', 'os: {name: windows}\nsecurityContext: {«runAsUser»: 1}',
    'os: {name: linux}\nsecurityContext: {«windowsOptions»: {}}', 'nodeName: node-1.example', 'nodeName: «Node_1»', 'nodeName: ""', '«nodename»: a',
    'priorityClassName: «System_Node_Critical»', '«priorityClass»: system-node-critical', 'priorityClassName: ""', 'runtimeClassName: «""»', 'schedulerName: My Scheduler',
    'preemptionPolicy: «preemptLowerPriority»', 'schedulingGates: [{name: a}]', 'schedulingGates: [«a»]', 'schedulingGates: [{name: a}, {name: «a»}]',
    'schedulingGates: [{name: a}]\nnodeName: «a»', 'priority: «high»',
    'volumes: [{name: a, persistentVolumeClaim: {«claimname»: a}}]', 'volumes: [{name: a, persistentVolumeClaim: «a»}]', 'volumes: [{name: a, «claimName»: a}]',
    `volumes: [{name: a, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [«RWO»], ${ONE_GI}}}}}]`,
  ].map(pod),

  ...['replicas: 0', 'replicas: «-1»', 'replicas: «"3"»', 'replicas: «1.5»', 'replicas: 3.0', 'replicas: «3000000000»', '«replica»: 3', 'strategy: {type: Recreate}', 'strategy: «Recreate»',
    'strategy: {type: «recreate»}', 'strategy: {type: Recreate, «rollingUpdate: {maxSurge: 1}»}', 'strategy: {type: Recreate, rollingUpdate: null}',
    'strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: «0%»}}', 'strategy: {rollingUpdate: {maxSurge: 200%, maxUnavailable: 0}}', 'strategy: {rollingUpdate: {maxSurge: «"1"»}}',
    'strategy: {rollingUpdate: {maxUnavailable: «101%»}}', 'strategy: {«maxSurge»: 1}', '«updateStrategy»: {type: Recreate}',
  ].map(deployment),
  ...['«replicas»: 2', '«strategy»: {type: OnDelete}', 'updateStrategy: {rollingUpdate: {maxSurge: «1»}}', 'updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}',
    'updateStrategy: {rollingUpdate: {maxUnavailable: «0»}}'].map((fields) => controller('DaemonSet', fields)),
  ...['podManagementPolicy: «parallel»', 'ordinals: {start: «-1»}', 'updateStrategy: {type: «Recreate»}'].map((fields) => controller('StatefulSet', fields)),
  claim(`spec: {accessModes: [ReadWriteOnce], ${ONE_GI}}`),
  claim('spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: «10GB»}}}'),
  claim('spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: «0»}}}'),
  claim(`«spec»: {${ONE_GI}}`),
  claim(`spec: {accessModes: «ReadWriteOnce», ${ONE_GI}}`),
  claim(`spec: {accessModes: [ReadWriteOnce], «storageClass»: fast, ${ONE_GI}}`),
  claim(`spec: {accessModes: [ReadWriteOnce], storageClassName: «Fast», ${ONE_GI}}`),
  deployment('«volumeClaimTemplates»: []'),
  object('Deployment', TEMPLATE).replace('spec', '«spec»'),
  object('Deployment', `«selector»: {}\n${TEMPLATE}`),
  object('Deployment', `selector:\n  matchLabels: {«app: api»}\n${TEMPLATE}`),
  object('Deployment', `selector:\n  «app»: web\n${TEMPLATE}`),
  object('ReplicaSet', `selector:\n  matchExpressions: [{key: app, operator: Exists}]\n${TEMPLATE}`),
  object('ReplicationController', TEMPLATE, 'v1'),
  object('ReplicationController', `selector: {«app: api»}\n${TEMPLATE}`, 'v1'),
  object('Job', `parallelism: «-1»\n${JOB_TEMPLATE}`, 'batch/v1'),
  object('Job', `«replicas»: 2\n${JOB_TEMPLATE}`, 'batch/v1'),
  object('Deployment', `rollbackTo: {revision: 1}\n${TEMPLATE}`, '«extensions/v1beta1»'),
  object('DaemonSet', `templateGeneration: 1\n${TEMPLATE}`, '«extensions/v1beta1»'),
  object('StatefulSet', `${SELECTOR}\n${TEMPLATE}`, '«apps/v1beta2»'),
  object('Deployment', `${SELECTOR}\n${TEMPLATE}`, '«v1»'),
  object('CronJob', `schedule: "* * * * *"\njobTemplate:\n  spec:\n    ${indent(JOB_TEMPLATE, 4)}`, '«batch/v1beta1»'),

  container('args: [\n"a", # one\n"b"\n]'),
  container('args: [\n"a"]').replace(/ +"a"/, '"a"'),
  container('args:\n- "two\nlines"'),
  container('args: ["a"]# comment'),
  pod('nodeSelector:\t{disk:\tssd}\t'),
  pod('nodeSelector: {disk: ssd, "a":"b",}'),
  pod('nodeSelector:\n  spot: «true»').replaceAll('\n', '\r'),
  pod('nodeSelector:\n  disk: ssd').replaceAll('\n', '\r'),
  controller('«Statefulset»', 'replicas: 1'),
  controller('«deployment»', 'replicas: 1'),
].map((marked) => ({ text: marked.replace(/[«»]/g, ''), marked }));

/** The text with its refusals marked, and the text after each first repair in turn; undefined if one of them has none. */
export function review(text) {
  const read = (source) => {
    const { objects: [object], problems } = parseManifest('f', source);
    if (problems[0]) throw new Error(problems[0].message);
    return { object, refusals: readWorkloads(object.value)[0].refusals };
  };
  const { object, refusals } = read(text);
  const marks = refusals.map(({ path, part }) => object.locate(path, part)).map((span) => ({ ...span, text: `«${text.slice(span.start, span.end)}»` }));
  let repaired = text;
  for (let left = refusals.length; left > 0 && repaired !== undefined; left--) {
    const now = read(repaired);
    const repair = now.refusals[0]?.repairs[0];
    repaired = repair && applyEdits(repaired, now.object.edit(repair.edits)[0]);
  }
  return { marked: applyEdits(text, marks), repaired, left: repaired && read(repaired).refusals };
}
