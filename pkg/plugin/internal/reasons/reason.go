// Package reasons says what each reason in a status means, and what to do about it. The plugin and the manual share it.
package reasons

import "slices"

// Reason is what a condition or a problem can say.
type Reason struct {
	// Names are the reasons that share a cause and a next step.
	Names []string
	// Condition is the one that has them. It is empty for a problem, and where several conditions can.
	Condition   string
	Cause, Next string
	// IsFault means that the mesh or Consul may be out of date, even if the object stays Ready.
	IsFault bool
}

// Section is the reasons of one kind of object.
type Section struct {
	Title   string
	Reasons []Reason
}

// Sections has all reasons.
var Sections = []Section{
	{"ConsulSource", ofSource},
	{"IstioSink", ofSink},
	{"ConsulRegistrar", ofRegistrar},
	{"ServiceClaim", ofClaim},
	{"Any kind", ofAnyKind},
	{"Problems", ofProblems},
	{"Instances that get no traffic", ofInstances},
}

// OfCondition prefers the kind's own meaning. A claim also shows its sink's reasons, and a registrar those of a source.
func OfCondition(kind, name string) Reason {
	at := slices.IndexFunc(Sections, func(s Section) bool { return s.Title == kind })
	if at < 0 {
		return Reason{Next: "Read its events with kubectl describe, and the log of Knative's controller."}
	}
	return find(name, slices.Concat(Sections[at].Reasons, ofAnyKind, ofProblems, ofSource, ofSink, ofRegistrar, ofClaim))
}

// OfProblem finds the reason of a problem.
func OfProblem(name string) Reason {
	return find(name, slices.Concat(ofProblems, ofRegistrar, ofClaim, ofAnyKind))
}

func find(name string, among []Reason) Reason {
	for _, reason := range among {
		if slices.Contains(reason.Names, name) {
			return reason
		}
	}
	return Reason{Next: "Read its events with kubectl describe, and the log of the controller in the namespace eventing-consul."}
}
