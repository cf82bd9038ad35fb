apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
address: {{.NodeIP}}
tlsCertFile: /run/node/node.crt
tlsPrivateKeyFile: /run/node/node.key
authentication:
  x509: {clientCAFile: /run/node/ca.crt}
  webhook: {enabled: false}
authorization: {mode: AlwaysAllow}
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
clusterDomain: cluster.local
clusterDNS: [{{.NodeIP}}]
resolvConf: ""
# The machine is not the kubelet's to manage.
cgroupsPerQOS: false
enforceNodeAllocatable: []
oomScoreAdj: 0
protectKernelDefaults: true
makeIPTablesUtilChains: false
failSwapOn: false
volumePluginDir: /var/lib/kubelet/volume-plugins
evictionHard: {memory.available: 100Mi}
imageGCHighThresholdPercent: 100
