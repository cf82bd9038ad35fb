package translate_test

import "testing"

func TestMeshPodsOfConsulK8sAreLeftOut(t *testing.T) {
	const pod = `meta: {managed-by: consul-k8s-endpoints-controller}`
	checkRoutes(t, map[string]routeCase{
		"by default":      {dc1: list{pod, ``}, routes: list{"web:8080 TCP 10.0.1.2:8080"}},
		"let in":          {spec: `includeKubernetes: true`, dc1: list{pod}, routes: list{"web:8080 TCP 10.0.1.1:8080"}},
		"another manager": {dc1: list{`meta: {managed-by: terraform}`}, routes: list{"web:8080 TCP 10.0.1.1:8080"}},
	})
}
