import type { Container, ContainerPort, PodSpec } from './objects';
import { isSidecar } from './requests';
import type { FieldPath } from './workload';

const LISTS = ['containers', 'initContainers'] as const;

export function containersOf(spec: PodSpec): { container: Container; path: FieldPath }[] {
  const inList = (list: (typeof LISTS)[number]) =>
    (spec[list] ?? []).map((container, index) => ({ container, path: ['spec', list, index] }));
  return [...inList('containers'), ...inList('initContainers')];
}

export function mapContainers(spec: PodSpec, change: (container: Container) => Container): PodSpec {
  return {
    ...spec,
    containers: spec.containers?.map(change),
    initContainers: spec.initContainers?.map(change),
  };
}

/** The ports that the pod holds on its node: those of its containers and sidecars. */
export function hostPortsOf(spec: PodSpec): { port: ContainerPort; path: FieldPath }[] {
  const held: { port: ContainerPort; path: FieldPath }[] = [];
  for (const list of LISTS) {
    for (const [position, container] of spec[list]?.entries() ?? []) {
      if (!container.ports || (list === 'initContainers' && !isSidecar(container))) continue;
      for (const [index, port] of container.ports.entries())
        if ((port.hostPort ?? 0) > 0)
          held.push({ port, path: ['spec', list, position, 'ports', index] });
    }
  }
  return held;
}
