export const HELP = `Schedlint tells whether a Kubernetes workload's pods will get a node, which line stops them, and which edit fixes it.

Usage:
  schedlint check PATH... [options]    Report what keeps pods from running
  schedlint explain PATH [options]     Show why, node by node
  schedlint snapshot --output FILE     Save a cluster to a file that is safe to commit
  schedlint lsp --stdio                Run the language server

A PATH is a file, a folder, a Helm chart, a kustomization, or - for standard input.

The cluster:
  --snapshot FILE     A saved snapshot, or the output of "kubectl get nodes -o yaml". Repeat it to add files up
  --context NAME      Read the live cluster of this kubeconfig context
  --kubeconfig FILE   Read a live cluster through this kubeconfig
  With none of these, the targets in .schedlint.yaml decide. Nothing is contacted without --context or --kubeconfig.

check and explain:
  --namespace NS      For manifests that name none
  --values FILE       A Helm values file. Repeat it as with helm
  --target NAME       Only the files of this target of .schedlint.yaml. May be repeated
  --format FORMAT     text (default), json, sarif or github
  --fail-on LEVEL     error (default) or warning
  --all-nodes         explain: list every node, not just each pool's nearest

snapshot:
  --output FILE       Where to write
  --no-pods           Leave out running pods, the part that changes most

  --help, --version

Exit status: 0 clean, 1 a finding at or above --fail-on, 2 could not check.

Example:
  kubectl get nodes -o yaml > nodes.yaml
  schedlint check deploy/ --snapshot nodes.yaml
`;
