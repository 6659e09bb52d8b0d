import { expect, test } from 'vitest';
import { expectMarked } from '../../support/marked';
import { node, object, pod, running } from '../../support/objects';

const bound = (accessMode) => ({
  kind: 'PersistentVolumeClaim',
  metadata: { name: 'data', namespace: 'default', annotations: { 'pv.kubernetes.io/bind-completed': 'yes' } },
  spec: { volumeName: 'disk', accessModes: [accessMode] },
});
const inZone = (zone) => object('PersistentVolume', 'disk', {
  spec: { nodeAffinity: { required: { nodeSelectorTerms: [{ matchExpressions: [{ key: 'zone', operator: 'In', values: [zone] }] }] } } },
});
const volumes = [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }];
const manifest = pod(`
  volumes:
  - name: data
    persistentVolumeClaim: {claimName: data}
#                           ^^^^^^^^^^^^^^^ volume-conflict`);

test('a volume in a zone with no node is an error', () => {
  const { finding } = expectMarked(manifest, [node('a', { labels: { zone: 'z1' } }), bound('ReadWriteOnce'), inZone('z2')]);
  expect(finding).toMatchObject({ severity: 'error', message: expect.stringContaining('only nodes with zone=z2 can reach') });
});

test('a ReadWriteOncePod claim in use is a warning that names the user', () => {
  const { finding } = expectMarked(manifest, [node('a', { labels: { zone: 'z1' } }), bound('ReadWriteOncePod'), inZone('z1'), running('holder', 'a', { volumes })]);
  expect(finding).toMatchObject({ severity: 'warning', message: expect.stringContaining('the pod holder uses it') });
});
