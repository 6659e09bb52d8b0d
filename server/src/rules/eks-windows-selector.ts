import { OS_LABEL } from '../cluster/selectors';
import { WINDOWS_ADDRESS } from '../platforms/ec2';
import { providerOf } from '../platforms/provider';
import { canonicalKey, selectionsOf, WINDOWS_BUILD_LABEL } from '../platforms/shared/labels';
import type { ClusterContext, Fault, Place, Rule } from './rule';

/** The field that sends the pod to Windows nodes, if one evidently does. */
function windowsChoice({ workload: { template: { spec } }, inPod }: ClusterContext): Place | undefined {
  const selections = selectionsOf(spec);
  const choice = [OS_LABEL, WINDOWS_BUILD_LABEL].map((key) => selections.find(({ requirement }) => canonicalKey(requirement.key) === key)).find(Boolean);
  const place = choice ?? selections[0];
  if (place) return place.from === 'nodeSelector' ? { path: inPod(...place.path), part: 'entry' } : { path: inPod(...place.path, 'key'), part: 'value' };
  return spec.os?.name === 'windows' ? { path: inPod('spec', 'os', 'name'), part: 'entry' } : undefined;
}

function* checkPlacement(context: ClusterContext): Iterable<Fault> {
  const { view, inPod, judgement: { pod, feasibleNodes, supplier, skipped } } = context;
  const { nodeSelector = {}, hostNetwork, os } = pod.spec;
  if (providerOf(view.cluster) !== 'eks' || hostNetwork || os?.name === 'linux' || pod.requests.has(WINDOWS_ADDRESS)) return;
  // A RuntimeClass that was not read may bring the selector.
  if (Object.keys(nodeSelector).some((key) => canonicalKey(key) === OS_LABEL) || skipped.some(({ kind }) => kind === 'RuntimeClass')) return;
  const onNewWindowsNodes = supplier?.pool.labels.get(OS_LABEL)?.join() === 'windows';
  if (feasibleNodes.length > 0 ? feasibleNodes.some(({ labels }) => (labels[OS_LABEL] ?? labels[`beta.${OS_LABEL}`]) !== 'windows') : !onNewWindowsNodes) return;
  const place = windowsChoice(context);
  if (!place) return;

  // Only the VPC CNI needs the address, and nodes that use it advertise their addresses.
  const usesVpcCni = feasibleNodes.some(({ allocatable }) => allocatable.has(WINDOWS_ADDRESS));
  yield {
    ...place,
    cause: 'no-address',
    severity: usesVpcCni ? 'error' : 'warning',
    message: `This pod will be placed on a Windows node and${usesVpcCni ? '' : ', if that node uses the VPC CNI,'} never start. `
      + `EKS gives an IP address only to Windows pods whose nodeSelector has ${OS_LABEL}: windows; it does not read affinity or spec.os. `
      + `The pod's event would say "pod does not have label ${WINDOWS_ADDRESS}".`,
    proposals: () => [{ title: `Add the nodeSelector ${OS_LABEL}: windows`, edits: [{ op: 'set', path: inPod('spec', 'nodeSelector', OS_LABEL), value: 'windows' }] }],
  };
}

export const eksWindowsSelector: Rule = {
  id: 'eks-windows-selector',
  summary: 'On EKS, a pod that reaches Windows nodes without a Windows nodeSelector gets no IP address and never starts.',
  checkPlacement,
};
