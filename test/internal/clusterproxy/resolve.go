package clusterproxy

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/eventingconsul/eventing-consul/test/internal/kube"
)

var errOutsideCluster = errors.New("not the name of a Service in the cluster")

// resolve turns a Service's host:port into the address of one of its ready pods.
func (p *Proxy) resolve(address string) (string, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return "", err
	}
	service, err := p.service(host)
	if err == nil && service.Spec.Type == corev1.ServiceTypeExternalName {
		service, err = p.service(service.Spec.ExternalName)
	}
	if err != nil {
		return "", err
	}
	i := slices.IndexFunc(service.Spec.Ports, func(p corev1.ServicePort) bool { return strconv.Itoa(int(p.Port)) == port })
	if i < 0 {
		return "", fmt.Errorf("%s has no port %s", host, port)
	}
	if exposed, ok := p.exposed.Load(service.UID); ok {
		return exposed.(string), nil
	}
	ready, err := p.readyAddresses(service, service.Spec.Ports[i].TargetPort)
	if err != nil {
		return "", err
	}
	if len(ready) == 0 {
		return "", fmt.Errorf("%s has no ready pod", host)
	}
	return ready[rand.IntN(len(ready))], nil
}

func (p *Proxy) service(host string) (*corev1.Service, error) {
	parts := strings.Split(strings.TrimSuffix(strings.TrimSuffix(host, "."), ".cluster.local"), ".")
	if len(parts) != 3 || parts[2] != "svc" {
		return nil, fmt.Errorf("%s: %w", host, errOutsideCluster)
	}
	return p.services.Services(parts[1]).Get(parts[0])
}

func (p *Proxy) readyAddresses(service *corev1.Service, target intstr.IntOrString) ([]string, error) {
	if len(service.Spec.Selector) == 0 {
		return nil, nil
	}
	pods, err := p.pods.Pods(service.Namespace).List(labels.SelectorFromSet(service.Spec.Selector))
	if err != nil {
		return nil, err
	}
	ready := addressesOf(pods, target, func(pod *corev1.Pod) bool {
		return kube.PodReady(pod) || service.Spec.PublishNotReadyAddresses && pod.Status.PodIP != ""
	})
	if len(ready) > 0 {
		return ready, nil
	}
	// Like kube-proxy, fall back to the pods that are terminating and still pass their probe.
	return addressesOf(pods, target, kube.PodServing), nil
}

func addressesOf(pods []*corev1.Pod, target intstr.IntOrString, serves func(*corev1.Pod) bool) (addresses []string) {
	for _, pod := range pods {
		if port := kube.PodPort(pod, target); serves(pod) && port != "" {
			addresses = append(addresses, net.JoinHostPort(pod.Status.PodIP, port))
		}
	}
	return addresses
}
