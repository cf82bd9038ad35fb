package v1alpha1

import corev1 "k8s.io/api/core/v1"

// ObjectName is the name of a Kubernetes object.
// +kubebuilder:validation:MaxLength=253
// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`
type ObjectName string

// Glob matches a whole name in any letter case: * is any text and ? is one character.
// +kubebuilder:validation:MinLength=1
// +kubebuilder:validation:MaxLength=256
type Glob string

// The API server doesn't hold a custom resource's integers to their format, and one value that doesn't fit keeps the
// controller from reading any resource of that kind. So each int32 in a spec needs bounds or a rule.

// Pods shapes the pods that the controller runs for a resource.
type Pods struct {
	// Replicas is the number of pods. One works and the others stand by. The default is 1.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:XValidation:rule="self <= 2147483647",message="must be 2147483647 at most"
	// +optional
	Replicas *int32 `json:"replicas,omitempty"`

	// Resources replaces the container's default requests and limits.
	// +optional
	Resources *corev1.ResourceRequirements `json:"resources,omitempty"`

	// Labels are added to the pods.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`

	// Annotations are added to the pods.
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`

	// NodeSelector is as in a pod's spec.
	// +optional
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`

	// Tolerations are as in a pod's spec.
	// +optional
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`

	// Affinity is as in a pod's spec.
	// +kubebuilder:validation:XValidation:rule="!has(self.nodeAffinity) || !has(self.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution) || self.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution.all(p, p.weight >= -2147483648 && p.weight <= 2147483647)",message="a weight under nodeAffinity is out of range"
	// +kubebuilder:validation:XValidation:rule="!has(self.podAffinity) || !has(self.podAffinity.preferredDuringSchedulingIgnoredDuringExecution) || self.podAffinity.preferredDuringSchedulingIgnoredDuringExecution.all(p, p.weight >= -2147483648 && p.weight <= 2147483647)",message="a weight under podAffinity is out of range"
	// +kubebuilder:validation:XValidation:rule="!has(self.podAntiAffinity) || !has(self.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution) || self.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution.all(p, p.weight >= -2147483648 && p.weight <= 2147483647)",message="a weight under podAntiAffinity is out of range"
	// +optional
	Affinity *corev1.Affinity `json:"affinity,omitempty"`

	// TopologySpreadConstraints are as in a pod's spec.
	// +kubebuilder:validation:XValidation:rule="self.all(c, c.maxSkew >= -2147483648 && c.maxSkew <= 2147483647)",message="a maxSkew is out of range"
	// +kubebuilder:validation:XValidation:rule="self.all(c, !has(c.minDomains) || c.minDomains >= -2147483648 && c.minDomains <= 2147483647)",message="a minDomains is out of range"
	// +optional
	TopologySpreadConstraints []corev1.TopologySpreadConstraint `json:"topologySpreadConstraints,omitempty"`

	// PriorityClassName is as in a pod's spec.
	// +optional
	PriorityClassName string `json:"priorityClassName,omitempty"`

	// ImagePullSecrets are as in a pod's spec.
	// +optional
	ImagePullSecrets []corev1.LocalObjectReference `json:"imagePullSecrets,omitempty"`
}

// Problem tells what was skipped or rewritten, and why.
type Problem struct {
	// Service is the Consul service that it concerns.
	Service string `json:"service"`

	// Reason is the kind of problem, as one CamelCase word.
	Reason string `json:"reason"`

	// Message names the cause.
	Message string `json:"message"`
}

// MaxProblems bounds the problems that a status lists.
const MaxProblems = 20

// Totals is what a resource's working pod last counted.
type Totals struct {
	// Services is the number of Consul services.
	// +optional
	Services int32 `json:"services"`

	// Instances is the number of their instances: all of them for a source, the routed ones for a sink.
	// +optional
	Instances int32 `json:"instances"`

	// Problems lists what was skipped or rewritten: the gravest 20.
	// +optional
	Problems []Problem `json:"problems,omitempty"`

	// ProblemCount counts all problems, listed or not.
	// +optional
	ProblemCount int32 `json:"problemCount,omitempty"`
}
