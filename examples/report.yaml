# Correct, so it gets no finding.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: report
spec:
  schedule: 0 3 * * *
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          nodeSelector:
            pool: general
          containers:
          - name: report
            image: busybox:1.37
            resources:
              requests:
                cpu: "2"
