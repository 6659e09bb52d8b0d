# A small cluster, as `kubectl get nodes,pods -A -o yaml` prints it, less the fields that placement does not read.
apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: Node
  metadata:
    name: control-plane
    labels:
      kubernetes.io/arch: amd64
      kubernetes.io/hostname: control-plane
      kubernetes.io/os: linux
      node-role.kubernetes.io/control-plane: ""
      topology.kubernetes.io/zone: eu-west-2a
  spec:
    taints:
    - {key: node-role.kubernetes.io/control-plane, effect: NoSchedule}
  status:
    allocatable: {cpu: "2", memory: 4Gi, pods: "110"}
    nodeInfo: {kubeletVersion: v1.34.3}
- apiVersion: v1
  kind: Node
  metadata:
    name: virtual-kubelet
    labels:
      kubernetes.io/hostname: virtual-kubelet
      kubernetes.io/os: linux
      kubernetes.io/role: agent
      type: virtual-kubelet
  spec:
    taints:
    - {key: virtual-kubelet.io/provider, value: aws, effect: NoSchedule}
  status:
    allocatable: {cpu: "20", memory: 40Gi, pods: "20"}
    nodeInfo: {kubeletVersion: v1.34.3}
- apiVersion: v1
  kind: Node
  metadata:
    name: worker-a
    labels:
      kubernetes.io/arch: amd64
      kubernetes.io/hostname: worker-a
      kubernetes.io/os: linux
      pool: general
      topology.kubernetes.io/zone: eu-west-2a
  status:
    allocatable: {cpu: 3920m, memory: 15Gi, pods: "110"}
    nodeInfo: {kubeletVersion: v1.34.3}
- apiVersion: v1
  kind: Node
  metadata:
    name: worker-b
    labels:
      kubernetes.io/arch: amd64
      kubernetes.io/hostname: worker-b
      kubernetes.io/os: linux
      pool: general
      topology.kubernetes.io/zone: eu-west-2b
  status:
    allocatable: {cpu: 3920m, memory: 15Gi, pods: "110"}
    nodeInfo: {kubeletVersion: v1.34.3}
- apiVersion: v1
  kind: Pod
  metadata: {name: search-0, namespace: default, labels: {app: search}}
  spec:
    nodeName: worker-a
    containers:
    - resources:
        requests: {cpu: 2500m, memory: 8Gi}
- apiVersion: v1
  kind: Pod
  metadata: {name: metrics-0, namespace: default, labels: {app: metrics}}
  spec:
    nodeName: worker-b
    containers:
    - resources:
        requests: {cpu: "1", memory: 3Gi}
