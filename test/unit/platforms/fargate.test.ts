import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { matchesWildcard } from '../../../server/src/platforms/fargate';
import { affinity, ARCH, boundClaim, check, container, EKS, is, limitedTo, mounting, node, object, OS, requesting, runningPod, selecting, taint, workload, ZONE } from './support';

const COMPUTE = 'eks.amazonaws.com/compute-type';
const NAMED = 'eks.amazonaws.com/fargate-profile';
const fargateNode = node('fargate-a', { [COMPUTE]: 'fargate' }, { taints: [taint(COMPUTE, 'fargate')], pods: '1' });
const ec2 = node('ec2', EKS);
const profile = (name, ...selectors) => object('FargateProfile', name, { apiVersion: 'schedlint/v1', spec: { selectors } });
const shop = profile('apps', { namespace: 'shop' });
const labelled = profile('apps', { namespace: 'shop', labels: { compute: 'serverless' } });
const claimedBy = ({ judgement: { supply } }) => (supply.claimed ? supply.pools[0].pool.name : undefined);

describe('which profile claims a pod', () => {
  test.each([
    [{ namespace: 'sh*' }, {}, true],
    [{ namespace: 'sho?' }, {}, true],
    [{ namespace: 'shop?' }, {}, false],
    [{ namespace: 's.op' }, {}, false],
    [{ namespace: '*', labels: { app: 'w*' } }, {}, true],
    [{ namespace: 'shop', labels: { 'team/*': '*' } }, { 'team/a': 'x' }, true],
    [{ namespace: 'shop', labels: { a: 'x', b: 'x' } }, { a: 'x' }, false],
  ])('%j and labels %j: %s', (selector, labels, claims) => {
    expect(check([profile('apps', { namespace: 'other' }, selector)], workload({}, { labels })).outcome).toBe(claims ? 'on-demand' : 'pending error');
  });

  test('wildcards match as the same regular expression does', () => {
    const text = (letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 7 });
    fc.assert(fc.property(text(['a', 'b', '*', '?']), text(['a', 'b']), (pattern, subject) =>
      matchesWildcard(pattern, subject) === new RegExp(`^${pattern.replaceAll('?', '.').replaceAll('*', '.*')}$`).test(subject)), { seed: 1, numRuns: 2000 });
  });

  test('the first name wins, unless the label chooses', () => {
    const cluster = [profile('b', { namespace: 'shop' }), profile('a', { namespace: '*' })];
    expect(claimedBy(check(cluster, workload()))).toBe('a');
    expect(claimedBy(check(cluster, workload({}, { labels: { [NAMED]: 'b' } })))).toBe('b');
  });

  test('a claimed pod does not go to other nodes, but a DaemonSet does', () => {
    expect(check([ec2, shop], workload())).toMatchObject({ outcome: 'on-demand', judgement: { feasibleNodes: [] } });
    const daemon = check([ec2, fargateNode, shop], workload({ hostNetwork: true, tolerations: [{ operator: 'Exists' }] }, { kind: 'DaemonSet' }));
    expect(daemon).toMatchObject({ outcome: 'fits', judgement: { replicas: { wanted: 1, placed: 1 } } });
  });
});

describe('a pod that no profile claims', () => {
  test.each([
    ['lacks a label', [labelled], workload(), 'labels:', 'compute=serverless'],
    ['has a wrong value', [labelled], workload({}, { labels: { compute: 'serverles' } }), 'compute: serverles', 'the pod has compute=serverles'],
    ['lacks a wildcard label', [profile('apps', { namespace: 'shop', labels: { tier: 'web-*' } })], workload(), 'labels:', 'tier=web-*'],
    ['misses by a selected label', [profile('apps', { namespace: 'shop', labels: { app: 'api' } })], workload(), 'app: web', 'app=api'],
    ['is in another namespace', [profile('system', { namespace: 'kube-system' }), labelled], workload({}, { namespace: 'store' }), 'namespace: store', 'The nearest, apps,'],
    ['has no namespace', [shop], workload({}, { namespace: null }), 'name: web', 'default (assumed'],
    ['names a profile that does not select it', [shop, profile('jobs', { namespace: 'jobs' })], workload({}, { labels: { [NAMED]: 'jobs' } }), `${NAMED}: jobs`, 'does not select it'],
    ['is pinned to EC2', [shop], workload({}, { annotations: { [COMPUTE]: 'ec2' } }), `${COMPUTE}: ec2`, 'although profile apps selects it'],
    ['is pinned and lacks a label', [labelled], workload({}, { annotations: { [COMPUTE]: 'ec2' } }), `${COMPUTE}: ec2`, 'compute=serverless'],
    ['tolerates the Fargate taint', [labelled], workload({ tolerations: [{ operator: 'Exists' }] }, { replicas: 1 }), 'labels:', 'compute=serverless'],
    ['selects Fargate nodes', [ec2, labelled], workload(selecting({ [COMPUTE]: 'fargate' })), 'labels:', 'it selects Fargate nodes'],
  ])('%s', async (_, objects, manifest, line, words) => {
    const result = check([fargateNode, ...objects], manifest);
    expect(result.problems).toEqual([{ rule: 'fargate-profile', severity: 'error', line, message: expect.stringContaining(words) }]);
    const fixes = await result.fixes();
    expect(fixes[0].outcome).toBe('on-demand');
    expect(fixes.map(({ title }) => title).join()).not.toMatch(/tolerate/i);
  });

  test('is fine on other nodes, unless it names a profile', () => {
    expect(check([ec2, fargateNode, labelled], workload()).findings).toEqual([]);
    expect(check([ec2, shop], workload({}, { annotations: { [COMPUTE]: 'ec2' } })).findings).toEqual([]);
    expect(check([ec2, labelled], workload({}, { labels: { [NAMED]: 'apps' } })).outcome).toBe('fits warning');
  });

  test('is not pointed at Fargate when it is meant for other nodes', () => {
    expect(check([ec2, labelled], workload(selecting({ disk: 'ssd' }))).findings.map(({ rule }) => rule)).not.toContain('fargate-profile');
  });

  test('is unknown while profiles are unseen', () => {
    expect(check([fargateNode], workload())).toMatchObject({ outcome: 'unknown', messages: expect.stringContaining('aws eks describe-fargate-profile') });
    const neighbour = runningPod('api', 'fargate-a', {}, { labels: { [NAMED]: 'more' } });
    expect(check([fargateNode, labelled, neighbour], workload())).toMatchObject({ outcome: 'unknown', messages: expect.stringContaining('--fargate-profile-name more') });
  });

  test.each([[{ compute: '${COMPUTE}' }], [{ compute: '{{ .Values.compute }}' }], [{ compute: 'serverless', [NAMED]: '${PROFILE}' }]])(
    'is unknown while %j is still to be filled in', (labels) => {
      expect(check([fargateNode, labelled], workload({}, { labels })).outcome).toBe('unknown');
      expect(check([ec2, labelled], workload({}, { labels })).problems).toEqual([]);
    });

  test('is not blamed while all its labels are still to be filled in', () => {
    const manifest = workload();
    manifest.spec.template.metadata.labels = '${LABELS}';
    expect(check([fargateNode, labelled], manifest).problems).toEqual([]);
  });

  test('is not unknown when no profile could help', () => {
    expect(check([fargateNode, ec2], workload(limitedTo({ 'nvidia.com/gpu': 1 }))).outcome).toBe('pending error');
    expect(check([fargateNode], workload({}, { annotations: { [COMPUTE]: 'ec2' } })).problems).toMatchObject([{ rule: 'fargate-profile', line: `${COMPUTE}: ec2` }]);
  });
});

describe('what Fargate refuses', () => {
  const storageClass = (name, provisioner) => object('StorageClass', name, { apiVersion: 'storage.k8s.io/v1', provisioner, volumeBindingMode: 'WaitForFirstConsumer' });
  const stateful = (storageClassName) => workload({}, {
    kind: 'StatefulSet', serviceName: 'web',
    volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: { storageClassName, accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } } }],
  });

  test.each([
    [workload({ hostNetwork: true, ...container({ ports: [{ containerPort: 80 }] }) }), [], 'hostNetwork: true', 'host networking'],
    [workload(container({ ports: [{ containerPort: 80, hostPort: 80 }] })), [], 'hostPort: 80', 'host ports'],
    [workload({ initContainers: [{ name: 'tune', image: 'tune', securityContext: { privileged: true } }] }), [], 'privileged: true', 'privileged containers'],
    [workload(limitedTo({ 'nvidia.com/gpu': 1 })), [], 'nvidia.com/gpu: 1', 'GPUs'],
    [workload(selecting({ [ARCH]: 'arm64' })), [], `${ARCH}: arm64`, 'Arm'],
    [workload(affinity([is(ARCH, 'In', 'arm64')])), [], `- key: ${ARCH}`, 'Arm'],
    [workload({ os: { name: 'windows' }, ...selecting({ [OS]: 'windows' }) }), [], `${OS}: windows`, 'Windows'],
    [workload(requesting({ cpu: 17 })), [], 'cpu: 17', 'more than 16 cpu'],
    [workload(limitedTo({ memory: '120Gi' })), [], 'memory: 120Gi', 'more than 119.75Gi memory'],
    [workload(requesting({ 'ephemeral-storage': '200Gi' })), [], 'ephemeral-storage: 200Gi', '175Gi'],
    [workload(mounting('data')), boundClaim({ csi: { driver: 'ebs.csi.aws.com' } }), 'claimName: data', 'EBS'],
    [stateful('gp3'), [storageClass('gp3', 'ebs.csi.aws.com')], 'storageClassName: gp3', 'EBS'],
    [stateful('efs'), [storageClass('efs', 'efs.csi.aws.com'), 'PersistentVolume'], 'storageClassName: efs', 'dynamic provisioning'],
  ])('%#', (manifest, objects, line, words) => {
    expect(check([shop, ec2, ...objects], manifest))
      .toMatchObject({ verdict: 'pending', problems: [{ rule: 'fargate-unsupported', severity: 'error', line, message: expect.stringContaining(words) }] });
  });

  test('each on its own line', () => {
    const pod = { hostNetwork: true, ...container({ securityContext: { privileged: true } }) };
    expect(check([shop], workload(pod)).problems.map(({ line }) => line)).toEqual(['privileged: true', 'hostNetwork: true']);
  });

  test.each([
    [container({ securityContext: { privileged: false }, ports: [{ containerPort: 80 }] }), []],
    [selecting({ [ARCH]: 'amd64', [OS]: 'linux', [COMPUTE]: 'fargate', [ZONE]: 'eu-west-2a' }), []],
    [affinity([is(ARCH, 'In', 'arm64')], [is(ARCH, 'In', 'arm64', 'amd64')]), []],
    [requesting({ cpu: 16, memory: '119Gi' }), []],
    [mounting('data'), boundClaim({ csi: { driver: 'efs.csi.aws.com' } })],
  ])('runs %j', (pod, objects) => expect(check([shop, ...objects], workload(pod)).outcome).toBe('on-demand'));

  test.each([[selecting({ pool: 'batch' })], [affinity([is(COMPUTE, 'NotIn', 'fargate')])], [{ volumes: [{ name: 'logs', hostPath: { path: '/var/log' } }] }]])(
    'only warns of what is not documented: %j', (pod) => expect(check([shop], workload(pod)).problems).toMatchObject([{ rule: 'fargate-unsupported', severity: 'warning' }]));

  test('leaving Fargate ranks above giving up the field', async () => {
    const fixes = await check([labelled, ec2], workload({ hostNetwork: true }, { labels: { compute: 'serverless' } })).fixes();
    expect(fixes.map(({ outcome }) => outcome)).toEqual(['fits', 'on-demand']);
  });
});

test.each([
  [{}, '0.25 vCPU and 0.5 GB'],
  [requesting({ cpu: '250m', memory: '512Mi' }), '0.25 vCPU and 1 GB'],
  [requesting({ cpu: '300m' }), '0.5 vCPU and 1 GB'],
  [requesting({ cpu: 1, memory: '8Gi' }), '2 vCPU and 9 GB'],
  [requesting({ cpu: 5, memory: '17Gi' }), '8 vCPU and 20 GB'],
  [{ initContainers: requesting({ cpu: 2 }).containers.map((init) => ({ ...init, name: 'init' })) }, '2 vCPU and 4 GB'],
])('rounds %j up to %s', (pod, size) => expect(check([shop], workload(pod)).judgement.supplier.pool.note).toContain(size));
