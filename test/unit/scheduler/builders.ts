// Builds workloads as the scheduler layer takes them, and judges them against a list of objects.
import { KINDS } from '../../../server/src/cluster/kinds';
import { ClusterView } from '../../../server/src/cluster/view';
import { Declarations } from '../../../server/src/engine/declared/declarations';
import { finish } from '../../../server/src/model/steps';
import { schedule } from '../../../server/src/scheduler/schedule';
import { NO_SUPPLY } from '../../../server/src/scheduler/supply';
import { clusterOf } from '../../support/marked';
import { node, object } from '../../support/objects';

export { node, object, running } from '../../support/objects';

export const HOSTNAME = 'kubernetes.io/hostname';
export const ZONE = 'topology.kubernetes.io/zone';
export const WEB = { app: 'web' };

/** `a1` is in zone `a`, and so on. A name that starts with `x` has no zone. */
export const zoned = (...names) =>
  names.map((name) => node(name, { labels: name.startsWith('x') ? {} : { [ZONE]: name[0] } }));

export const required = (value) => ({ requiredDuringSchedulingIgnoredDuringExecution: value });
export const term = (topologyKey, matchLabels = WEB, fields = {}) => ({
  topologyKey,
  labelSelector: { matchLabels },
  ...fields,
});
export const beside = (...terms) => ({ affinity: { podAffinity: required(terms) } });
export const apart = (...terms) => ({ affinity: { podAntiAffinity: required(terms) } });
export const onNodes = (...nodeSelectorTerms) => ({
  affinity: { nodeAffinity: required({ nodeSelectorTerms }) },
});
export const spread = (topologyKey, fields = {}) => ({
  topologySpreadConstraints: [
    { maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule', ...term(topologyKey), ...fields },
  ],
});
export const sized = (requests, limits?) => ({ resources: { requests, limits } });
export const asking = (requests, limits?) => ({ containers: [sized(requests, limits)] });
export const sidecar = (fields) => ({ ...fields, restartPolicy: 'Always' });
export const listening = (port = {}) => ({
  containers: [{ ports: [{ containerPort: 80, hostPort: 80, ...port }] }],
});
export const using = (...claims) => ({
  volumes: claims.map((claimName) => ({ name: claimName, persistentVolumeClaim: { claimName } })),
});

export const withMetadata = (subject, metadata) => ({
  ...subject,
  metadata: { ...subject.metadata, ...metadata },
});
export const terminating = (subject) =>
  withMetadata(subject, { deletionTimestamp: '2026-01-01T00:00:00Z' });

export const storageClass = (name, fields = {}) =>
  object('StorageClass', name, {
    provisioner: 'disk',
    volumeBindingMode: 'WaitForFirstConsumer',
    ...fields,
  });
export const claim = (name, spec = {}, storage = '1Gi') =>
  object('PersistentVolumeClaim', name, {
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage } }, ...spec },
  });
export const volume = (name, spec = {}, storage = '1Gi') =>
  object('PersistentVolume', name, {
    spec: { accessModes: ['ReadWriteOnce'], capacity: { storage }, ...spec },
    status: { phase: 'Available' },
  });
export const within = (key, ...values) => ({
  nodeAffinity: {
    required: { nodeSelectorTerms: [{ matchExpressions: [{ key, operator: 'In', values }] }] },
  },
});

export const bound = (name, volumeSpec = {}, { labels = {}, ...claimSpec } = {}) => [
  withMetadata(claim(name, { volumeName: `pv-${name}`, ...claimSpec }), {
    annotations: { 'pv.kubernetes.io/bind-completed': 'yes' },
  }),
  withMetadata(volume(`pv-${name}`, { claimRef: { namespace: 'default', name }, ...volumeSpec }), {
    labels,
  }),
];

/** Every kind counts as read, unless it is in `unread`. The workload is a single pod, unless `controller` says otherwise. */
export function judge(
  spec,
  objects,
  { controller = 'Pod', labels = WEB, declared = [], unread = [], injection = {}, ...fields } = {},
) {
  const cluster = clusterOf(objects);
  for (const kind of Object.keys(KINDS))
    if (!unread.includes(kind)) cluster.coverage.markRead(kind);
  const declarations = new Declarations();
  declarations.set(
    'declared.yaml',
    declared.map((value) => ({ value })),
  );
  const selector = controller === 'Pod' ? undefined : { matchLabels: WEB };
  const workload = {
    kind: controller,
    controller,
    name: 'web',
    replicas: 1,
    selector,
    template: { metadata: { labels }, spec: { containers: [{}], ...spec } },
    ...fields,
  };
  const platforms = {
    startupTaintKeys: new Set(),
    inject: () => injection,
    claim: () => undefined,
    *grow() {
      yield;
      return NO_SUPPLY;
    },
  };
  return finish(schedule(workload, new ClusterView(cluster, 'default', declarations), platforms));
}

/** The names of the feasible nodes, with spaces between them. */
export const feasible = (spec, objects, options?) =>
  judge(spec, objects, options)
    .feasibleNodes.map(({ name }) => name)
    .join(' ');
