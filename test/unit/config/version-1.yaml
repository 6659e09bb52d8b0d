# Every key of format version 1. Later releases must read this file as it is.
version: 1
targets:
  prod:
    files: [prod/**, shared, '!prod/scratch/**']
    snapshots: [clusters/prod.json, clusters/fargate.json]
    context: prod-eu
    namespace: shop
    charts:
      - path: charts/web
        values: [charts/web/values-prod.yaml]
        release: storefront
        namespace: front
        apiVersions: [monitoring.coreos.com/v1]
  staging:
    files: staging/*.yaml
    snapshots: clusters/staging.json
rules:
  nodes-full: off
  deprecated-label: warning
kinds:
  - group: example.com
    kind: Worker
    template: spec.pod
    replicas: spec.size
exclude: [vendor]
