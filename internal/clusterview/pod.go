package clusterview

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// PodState says whether a pod gets traffic.
type PodState string

// The states of a pod that has an address.
const (
	PodReady   PodState = "Ready"
	PodUnready PodState = "Unready"
	// PodGone is terminating, or has just ended. What it registered in Consul may still be there.
	PodGone PodState = "Gone"
)

// maxHostname is where the kubelet cuts a pod's name.
const maxHostname = 63

// Pod is what tells a pod's own registration in Consul from a VM's.
type Pod struct {
	// Addresses begin with the primary one.
	Addresses []string `json:"addresses"`
	// Hostname is empty for a pod on its node's network. Its addresses are the node's then, so only a port tells it apart.
	Hostname  string   `json:"hostname,omitempty"`
	Subdomain string   `json:"subdomain,omitempty"`
	State     PodState `json:"state"`
}

// podOf gives nil for a pod that has no address yet, or has given its own back.
func podOf(pod *corev1.Pod) *Pod {
	if len(pod.Status.PodIPs) == 0 || hasEnded(pod) {
		return nil
	}
	p := &Pod{State: PodUnready}
	for _, address := range pod.Status.PodIPs {
		p.Addresses = append(p.Addresses, address.IP)
	}
	if !pod.Spec.HostNetwork {
		p.Hostname = cmp.Or(pod.Spec.Hostname, strings.TrimRight(pod.Name[:min(len(pod.Name), maxHostname)], "-."))
		p.Subdomain = pod.Spec.Subdomain
	}
	if pod.DeletionTimestamp != nil {
		p.State = PodGone
	} else if slices.ContainsFunc(pod.Status.Conditions, isReady) {
		p.State = PodReady
	}
	return p
}

func hasEnded(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

func isReady(condition corev1.PodCondition) bool {
	return condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue
}

// PodSelector is the podSelector of a claim or a rule.
type PodSelector struct {
	Namespace string
	Labels    map[string]string
}

// NewPodSelector takes the labels as a spec has them.
func NewPodSelector[V ~string](namespace string, given map[string]V) PodSelector {
	selector := PodSelector{Namespace: namespace, Labels: make(map[string]string, len(given))}
	for key, value := range given {
		selector.Labels[key] = string(value)
	}
	return selector
}

func (s PodSelector) String() string { return s.Namespace + "/" + labels.Set(s.Labels).String() }

// Among gives those of a namespace's pods that have the labels and an address.
func (s PodSelector) Among(pods []*Summary) (selected []*Summary) {
	selector := labels.ValidatedSetSelector(s.Labels)
	for _, pod := range pods {
		if pod.Pod != nil && selector.Matches(labels.Set(pod.Labels)) {
			selected = append(selected, pod)
		}
	}
	return selected
}
