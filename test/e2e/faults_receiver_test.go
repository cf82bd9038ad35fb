package e2e

import (
	"net"
	"net/http"
	"strings"
	"testing"
	"time"
)

func TestFaultOddRequestsCostTheSinkNothing(t *testing.T) {
	t.Parallel()
	f := start(t, setup{})
	sink := f.readyPod(f.Sink())
	address := net.JoinHostPort(sink.Status.PodIP, "8080")

	t.Log("A header that is named just Ce-")
	for n := range 300 {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+address, strings.NewReader("{}"))
		f.must(err)
		request.Header = http.Header{"Ce-Specversion": {"1.0"}, "Ce-": {"x"}}
		response, err := http.DefaultClient.Do(request)
		f.must(err)
		f.must(response.Body.Close())
		if response.StatusCode != http.StatusBadRequest {
			t.Fatalf("request %d got %s", n, response.Status)
		}
	}
	f.wantLoggedOnce("malformed")

	t.Log("Connections that never finish their headers")
	for range 700 {
		conn, err := net.Dial("tcp", address)
		f.must(err)
		defer conn.Close()
		_, err = conn.Write([]byte("POST / HTTP/1.1\r\nHost: sink\r\n"))
		f.must(err)
	}
	f.changeFlows("a change beside them", time.Now())
	f.wantLoggedOnce("Too many connections")
	if closed := f.scrape(sink).Sum("eventing_consul_connections_shed_total", "port=8080"); closed == 0 {
		t.Error("no closed connection was counted")
	}
}

func TestFaultFilteredServiceIsOverdue(t *testing.T) {
	t.Parallel()
	f := start(t, setup{
		source:  quickResync,
		trigger: "spec: {filters: [{prefix: {type: dev.knative.consul.}}, {not: {exact: {subject: lost}}}]}",
	})
	began := time.Now()
	f.register(instance("lost", 1), instance("web", 2))
	if found := f.waitSinkProblem("lost", "Overdue"); !strings.Contains(found.Message, f.Namespace+"/consul") {
		t.Errorf("the problem says %q, want the source's name", found.Message)
	}
	f.logTime("registered, to the problem", began)
	f.wantLoggedOnce("has a problem", "Overdue")
	f.waitReady(f.Sink())
}
