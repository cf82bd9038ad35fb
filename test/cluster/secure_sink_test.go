//go:build cluster

package cluster

import (
	"net/http"
	"strings"
	"testing"

	"github.com/eventingconsul/eventing-consul/test/internal/kube"
)

// The ports of a sink's pod.
const plainPort, tlsPort = 8080, 8443

func TestSinkFollowsKnativesFlags(t *testing.T) {
	needCurrent(t)
	b := startBridge(t, patches{"ConsulSource": quickResync, "IstioSink": "spec: {pods: {replicas: 2}}"})
	checkKept := b.guard(b.carry("before"))
	// One of them leads, and the other forwards to it.
	pods := b.waitPods("sink", 2)
	checkPlain := func() address {
		plain := b.waitAddress(b.sink, address.isPlain)
		for _, pod := range pods {
			b.waitAnswer(request{to: plain, pod: pod.Name, port: plainPort}, http.StatusUnauthorized, "signature")
		}
		return plain
	}

	t.Log("With the flags off, the sink takes plain HTTP and asks only for a signature")
	plain := checkPlain()

	t.Log("With them on, it takes only HTTPS with a token for its audience, and still asks for a signature")
	secureKnative(t)
	secure := b.waitAddress(b.sink, address.isSecure)
	token := func(audience string) string { return b.kubectl("create", "token", "default", "--audience", audience) }
	neighbour := token(secure.Audience)
	for _, pod := range pods {
		b.waitAnswer(request{to: plain, pod: pod.Name, port: plainPort, token: neighbour}, http.StatusNotFound, "HTTPS")
		b.waitAnswer(request{to: secure, pod: pod.Name, port: tlsPort}, http.StatusUnauthorized, "token")
		b.waitAnswer(request{to: secure, pod: pod.Name, port: tlsPort, token: token("another")}, http.StatusUnauthorized, "token")
		b.waitAnswer(request{to: secure, pod: pod.Name, port: tlsPort, token: neighbour}, http.StatusUnauthorized, "signature")
	}
	b.carry("web")

	t.Log("An EventPolicy keeps out whoever it doesn't name")
	b.admit("sink", fromStranger, toSink)
	held := b.waitRefused(b.sink, kube.Condition{Type: "Receiving", Status: "False", Reason: "SenderForbidden"})
	b.admit("sink", fromTrigger, toSink)
	b.waitEndpoints(held)
	for _, pod := range pods {
		b.waitAnswer(request{to: secure, pod: pod.Name, port: tlsPort, token: neighbour}, http.StatusForbidden, "EventPolicy")
	}

	t.Log("With the flags off again, so is all of that")
	relaxKnative(t)
	checkPlain()
	cleanUp := fromManual(t, secureGuide, "kubectl replace").Text
	term := newTerminal(t, installed)
	for command := range strings.Lines(strings.ReplaceAll(cleanUp, "consul-mesh", b.namespace)) {
		term.run(command)
	}
	b.carry("after")
	checkKept()
}
