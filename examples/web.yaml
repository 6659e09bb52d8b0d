# Meant for the virtual node, whose taint it does not tolerate.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 2
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      nodeSelector:
        type: virtual-kubelet
      containers:
      - name: web
        image: nginx:1.29
        resources:
          requests:
            cpu: 500m
            memory: 1Gi
