# Runs the search example on one GPU. The cluster needs NVIDIA's device plugin.
apiVersion: v1
kind: Pod
metadata:
  name: cukernels-search
spec:
  restartPolicy: Never
  tolerations:
    - { key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }
  containers:
    - name: search
      # Built from ci/Dockerfile. Push it to your registry, and put that name here.
      image: cukernels:local
      command: [python, /examples/search.py]
      env:
        # A pod that pays for a GPU should fail, with the reason, rather than run on the CPU.
        - { name: CUWHEEL_BACKEND, value: cuda }
      resources:
        limits: { nvidia.com/gpu: 1, cpu: "2", memory: 4Gi }
      securityContext:
        runAsNonRoot: true
        allowPrivilegeEscalation: false
        capabilities: { drop: [ALL] }
        seccompProfile: { type: RuntimeDefault }
