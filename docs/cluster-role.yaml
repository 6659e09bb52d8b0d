# All that Schedlint reads. Only nodes are required: each other kind switches on the checks that need it.
#   kubectl apply -f cluster-role.yaml
#   kubectl create clusterrolebinding schedlint --clusterrole=schedlint --group=YOUR_GROUP
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: schedlint
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [pods, namespaces, persistentvolumeclaims, persistentvolumes, limitranges, resourcequotas]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [cluster-autoscaler-status]
    verbs: [list, watch]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses]
    verbs: [list, watch]
  - apiGroups: [node.k8s.io]
    resources: [runtimeclasses]
    verbs: [list, watch]
  - apiGroups: [scheduling.k8s.io]
    resources: [priorityclasses]
    verbs: [list, watch]
  - apiGroups: [karpenter.sh]
    resources: [nodepools]
    verbs: [list, watch]
  - apiGroups: [cloud.google.com]
    resources: [computeclasses]
    verbs: [list, watch]
  - apiGroups: [config.openshift.io]
    resources: [schedulers]
    verbs: [list, watch]
