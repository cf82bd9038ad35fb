apiVersion: v1
kind: Service
metadata: {name: consul}
spec:
  selector: {app: consul}
  ports: [{name: https, port: 8501}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: consul}
spec:
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: consul}
  template:
    metadata:
      labels: {app: consul}
      # Each run has a CA and a token of its own, and starts with an empty catalog.
      annotations: {run: $RUN}
    spec:
      enableServiceLinks: false
      automountServiceAccountToken: false
      containers:
        - name: consul
          image: $IMAGE
          args:
            - agent
            - -config-file=/config/acl.hcl
            - |
              -hcl=server = true
              bootstrap = true
              primary_datacenter = "dc1"
              data_dir = "/data"
              bind_addr = "127.0.0.1"
              addresses { https = "0.0.0.0" }
              ports { https = 8501, dns = -1 }
              cert_file = "/config/server.crt"
              key_file = "/config/server.key"
              disable_update_check = true
              performance { raft_multiplier = 1 }
          readinessProbe:
            httpGet: {scheme: HTTPS, port: 8501, path: /v1/status/leader}
            periodSeconds: 2
            timeoutSeconds: 10
          volumeMounts:
            - {name: config, mountPath: /config}
            - {name: data, mountPath: /data}
          securityContext:
            allowPrivilegeEscalation: false
            runAsNonRoot: true
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
      volumes:
        - {name: config, secret: {secretName: consul}}
        - {name: data, emptyDir: {}}
