package v1alpha1

import corev1 "k8s.io/api/core/v1"

// ObjectName is the name of a Kubernetes object.
// +kubebuilder:validation:MaxLength=253
// +kubebuilder:validation:XValidation:rule=`self.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')`,message="must be the name of a Kubernetes object: lower-case letters, digits, dashes and dots, with a letter or a digit at each end"
type ObjectName string

// Glob is a pattern that matches a whole name, in any letter case. * matches any text and ? matches one character.
// +kubebuilder:validation:MinLength=1
// +kubebuilder:validation:MaxLength=256
type Glob string

// The API server doesn't hold a custom resource's integers to their format, and one value that doesn't fit keeps the
// controller from reading any resource of that kind. So each int32 in a spec needs bounds or a rule.

// Pods configures the pods that the controller runs for a resource.
type Pods struct {
	// replicas is the number of pods. One of them is the leader and does the work, and the others stand by to take
	// over. The default is 2. With two or more, they get a PodDisruptionBudget, unless one of yours selects them.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:XValidation:rule="self <= 2147483647",message="must be at most 2147483647"
	// +optional
	Replicas *int32 `json:"replicas,omitempty"`

	// resources sets the container's requests and limits. The default is a request for 50m of CPU and 128Mi of memory,
	// with no limits.
	// +optional
	Resources *corev1.ResourceRequirements `json:"resources,omitempty"`

	// labels are added to the pods. By default the pods stay out of the mesh. To give them a sidecar, set
	// {sidecar.istio.io/inject: "true"}.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`

	// annotations are added to the pods.
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`

	// nodeSelector restricts the pods to nodes with these labels, as in a Pod's spec.
	// +optional
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`

	// tolerations let the pods run on nodes with matching taints, as in a Pod's spec.
	// +optional
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`

	// affinity sets the pods' scheduling constraints, as in a Pod's spec. By default, replicas prefer different nodes.
	// Setting podAntiAffinity replaces that preference.
	// +kubebuilder:validation:XValidation:rule="!has(self.nodeAffinity) || !has(self.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution) || self.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution.all(p, p.weight >= -2147483648 && p.weight <= 2147483647)",message="a weight under nodeAffinity is out of range"
	// +kubebuilder:validation:XValidation:rule="!has(self.podAffinity) || !has(self.podAffinity.preferredDuringSchedulingIgnoredDuringExecution) || self.podAffinity.preferredDuringSchedulingIgnoredDuringExecution.all(p, p.weight >= -2147483648 && p.weight <= 2147483647)",message="a weight under podAffinity is out of range"
	// +kubebuilder:validation:XValidation:rule="!has(self.podAntiAffinity) || !has(self.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution) || self.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution.all(p, p.weight >= -2147483648 && p.weight <= 2147483647)",message="a weight under podAntiAffinity is out of range"
	// +optional
	Affinity *corev1.Affinity `json:"affinity,omitempty"`

	// topologySpreadConstraints spread the pods over nodes or zones, as in a Pod's spec. They replace the default
	// preference for different nodes.
	// +kubebuilder:validation:XValidation:rule="self.all(c, c.maxSkew >= -2147483648 && c.maxSkew <= 2147483647)",message="a maxSkew is out of range"
	// +kubebuilder:validation:XValidation:rule="self.all(c, !has(c.minDomains) || c.minDomains >= -2147483648 && c.minDomains <= 2147483647)",message="a minDomains is out of range"
	// +optional
	TopologySpreadConstraints []corev1.TopologySpreadConstraint `json:"topologySpreadConstraints,omitempty"`

	// priorityClassName is the name of the pods' PriorityClass.
	// +optional
	PriorityClassName string `json:"priorityClassName,omitempty"`

	// imagePullSecrets name the Secrets to pull the pods' image with, as in a Pod's spec.
	// +optional
	ImagePullSecrets []corev1.LocalObjectReference `json:"imagePullSecrets,omitempty"`
}

// Problem describes something that is wrong with one Consul service, such as an instance that was skipped.
type Problem struct {
	// service is the name of the Consul service that has the problem.
	Service string `json:"service"`

	// reason is the kind of problem, as one CamelCase word such as InvalidPort.
	Reason string `json:"reason"`

	// message explains the problem.
	Message string `json:"message"`
}

// MaxProblems bounds the problems that a status lists.
const MaxProblems = 20

// Totals is what a resource's leader last counted.
type Totals struct {
	// services is the number of Consul services that a ConsulSource watches, that have a host in an IstioSink, or that
	// a ConsulRegistrar has registered.
	// +optional
	Services int32 `json:"services"`

	// instances is the number of service instances. A ConsulSource counts all that it watches, healthy or not. An
	// IstioSink counts those that get traffic, and a ConsulRegistrar those that it has registered.
	// +optional
	Instances int32 `json:"instances"`

	// problems lists what is wrong with individual services, such as an instance that was skipped. Only the 20 most
	// serious problems are listed.
	// +optional
	Problems []Problem `json:"problems,omitempty"`

	// problemCount is the total number of problems, including those that aren't listed in problems.
	// +optional
	ProblemCount int32 `json:"problemCount,omitempty"`
}
