package pods

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/eventingconsul/eventing-consul/test/internal/kube"
)

// eagerPeriod is how long a new process is probed on every tick until it passes, which spares
// tests a wait of up to periodSeconds for each pod.
const eagerPeriod = 20 * time.Second

// Like the kubelet's, the client uses a new connection each time and verifies no certificate.
var probeClient = &http.Client{Transport: &http.Transport{
	DisableKeepAlives: true,
	TLSClientConfig:   &tls.Config{InsecureSkipVerify: true},
}}

// health runs the probes of one process. Only httpGet probes are run; other kinds pass.
type health struct{ startup, readiness, liveness *probe }

func newHealth(pod *corev1.Pod, ip string) *health {
	container := pod.Spec.Containers[0]
	return &health{
		startup:   newProbe(pod, ip, container.StartupProbe, eagerPeriod),
		readiness: newProbe(pod, ip, container.ReadinessProbe, eagerPeriod),
		liveness:  newProbe(pod, ip, container.LivenessProbe, 0),
	}
}

func (h *health) check(ctx context.Context) (ready, alive bool) {
	if !h.startup.passed {
		h.startup.run(ctx)
		return false, !h.startup.failed()
	}
	// As in the kubelet, one probe's timeout doesn't delay the other.
	var probes sync.WaitGroup
	probes.Go(func() { h.readiness.run(ctx) })
	h.liveness.run(ctx)
	probes.Wait()
	return h.readiness.passed && !h.readiness.failed(), !h.liveness.failed()
}

type probe struct {
	spec             *corev1.Probe
	url              string
	next, eagerUntil time.Time
	passed           bool
	failures         int32
}

func newProbe(pod *corev1.Pod, ip string, spec *corev1.Probe, eager time.Duration) *probe {
	if spec == nil || spec.HTTPGet == nil {
		return &probe{passed: true}
	}
	get := spec.HTTPGet
	return &probe{
		spec:       spec,
		url:        strings.ToLower(string(get.Scheme)) + "://" + net.JoinHostPort(ip, kube.PodPort(pod, get.Port)) + get.Path,
		next:       time.Now().Add(seconds(max(spec.InitialDelaySeconds, spec.PeriodSeconds))),
		eagerUntil: time.Now().Add(eager),
	}
}

func (p *probe) failed() bool { return p.spec != nil && p.failures >= p.spec.FailureThreshold }

func (p *probe) run(ctx context.Context) {
	if p.spec == nil {
		return
	}
	now := time.Now()
	due, eager := now.After(p.next), !p.passed && now.Before(p.eagerUntil)
	if due {
		p.next = now.Add(seconds(p.spec.PeriodSeconds))
	}
	if (due || eager) && p.get(ctx) {
		p.passed, p.failures = true, 0
	} else if due {
		p.failures++
	}
}

func (p *probe) get(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, seconds(p.spec.TimeoutSeconds))
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, p.url, nil)
	if err != nil {
		return false
	}
	request.Header.Set("User-Agent", "kube-probe/local")
	for _, header := range p.spec.HTTPGet.HTTPHeaders {
		request.Header.Add(header.Name, header.Value)
	}
	response, err := probeClient.Do(request)
	if err != nil {
		return false
	}
	response.Body.Close()
	return response.StatusCode < http.StatusBadRequest
}

func seconds(n int32) time.Duration { return time.Duration(n) * time.Second }
