package output

import istio "istio.io/client-go/pkg/apis/networking/v1"

// Stored is what an output had when the sink started.
type Stored struct {
	// ServiceEntries and WorkloadEntries are the sink's own. Whoever restores from them may change them.
	ServiceEntries  []*istio.ServiceEntry
	WorkloadEntries []*istio.WorkloadEntry
	Foreign         []Foreign
}

// Objects gives the sink's own, of both kinds.
func (s Stored) Objects() []Object {
	objects := make([]Object, 0, len(s.ServiceEntries)+len(s.WorkloadEntries))
	for _, entry := range s.WorkloadEntries {
		objects = append(objects, entry)
	}
	for _, host := range s.ServiceEntries {
		objects = append(objects, host)
	}
	return objects
}

// Add takes one of the sink's own objects.
func (s *Stored) Add(object Object) {
	switch typed := object.(type) {
	case *istio.ServiceEntry:
		s.ServiceEntries = append(s.ServiceEntries, typed)
	case *istio.WorkloadEntry:
		s.WorkloadEntries = append(s.WorkloadEntries, typed)
	}
}

// Foreign is what someone else's ServiceEntry takes. One that is gone, or is the sink's now, takes nothing.
type Foreign struct {
	Namespace, Name  string
	Hosts, Addresses []string
}

// ForeignOf gives what a ServiceEntry takes.
func ForeignOf(host *istio.ServiceEntry) Foreign {
	return Foreign{Namespace: host.Namespace, Name: host.Name, Hosts: host.Spec.Hosts, Addresses: host.Spec.Addresses}
}
