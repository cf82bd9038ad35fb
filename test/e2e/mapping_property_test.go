package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
	networking "istio.io/api/networking/v1"
	istio "istio.io/client-go/pkg/apis/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
)

func TestArbitraryCatalogsGiveValidObjects(t *testing.T) {
	t.Parallel()
	var hosts, entries, inline int
	seeds := uint64(30)
	if testing.Short() {
		seeds = 8
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			a := arbitrary{rand.New(rand.NewPCG(seed, 0))}
			spec := a.sink()
			if err := dryRunCreate(t.Context(), sinks.SchemeGroupVersion.WithResource("istiosinks"), spec); err != nil {
				t.Fatalf("the CRD refuses the generated sink: %v", err)
			}
			preview, err := sink.NewPreview(spec, nil)
			if err != nil {
				t.Fatal(err)
			}
			names := sets.New("shop")
			for range 7 {
				names.Insert(strings.ToLower(a.text()))
			}
			// The second round meets what the first left behind.
			for range 2 {
				planned := map[string]sink.Service{}
				for _, name := range sets.List(names) {
					views := map[string][]sink.View{name: a.views(spec)}
					service := preview.Update(views)[name]
					if again := preview.Update(views)[name]; !slices.Equal(objectNames(again), objectNames(service)) {
						t.Errorf("%q: a repeat changes the objects from %v to %v", name, objectNames(service), objectNames(again))
					}
					planned[name] = service
					hosts, entries = hosts+len(service.ServiceEntries), entries+len(service.WorkloadEntries)
					inline += len(sink.InlineEntries(service.ServiceEntries, service.WorkloadEntries))
				}
				checkNothingIsShared(t, planned)
				checkAdmitted(t, planned)
			}
		})
	}
	t.Logf("checked %d ServiceEntries, %d WorkloadEntries and %d inline instances", hosts, entries, inline)
	if hosts == 0 || entries == 0 || inline == 0 {
		t.Error("some kind was never checked")
	}
}

func objectNames(s sink.Service) (names []string) {
	for _, host := range s.ServiceEntries {
		names = append(names, fmt.Sprint(host.Name, host.Spec.Addresses))
	}
	for _, entry := range s.WorkloadEntries {
		names = append(names, entry.Name)
	}
	slices.Sort(names)
	return names
}

// checkNothingIsShared fails where two objects have one name, host or virtual IP, and where
// a host selects an entry of another service, or one that lacks a named port of the host.
func checkNothingIsShared(t *testing.T, planned map[string]sink.Service) {
	seen := sets.New[string]()
	once := func(key string) {
		if seen.Has(key) {
			t.Errorf("%s is used twice", key)
		}
		seen.Insert(key)
	}
	var entries []*istio.WorkloadEntry
	for _, s := range planned {
		for _, entry := range slices.Concat(s.WorkloadEntries, sink.InlineEntries(s.ServiceEntries, s.WorkloadEntries)) {
			once("the WorkloadEntry name " + entry.Name)
			entries = append(entries, entry)
		}
	}
	for service, s := range planned {
		for _, host := range s.ServiceEntries {
			once("the ServiceEntry name " + host.Name)
			once("the host " + host.Spec.Hosts[0])
			spec := &host.Spec
			if spec.Resolution == networking.ServiceEntry_NONE {
				continue
			}
			once("the address " + spec.Addresses[0])
			routed := slices.Clone(spec.Endpoints)
			for _, entry := range entries {
				if spec.WorkloadSelector == nil || !labels.ValidatedSetSelector(spec.WorkloadSelector.Labels).Matches(labels.Set(entry.Spec.Labels)) {
					continue
				}
				if routed = append(routed, &entry.Spec); entry.Annotations[sink.AnnotationService] != service {
					t.Errorf("%v selects another service's %v", spec, &entry.Spec)
				}
			}
			for _, endpoint := range routed {
				if slices.ContainsFunc(spec.Ports, func(port *networking.ServicePort) bool { return lacks(endpoint, port, spec) }) {
					t.Errorf("%v routes to %v, which lacks a port", spec, endpoint)
				}
			}
		}
	}
}

// lacks reports whether an endpoint leaves out a port that its host selects it by, or lists it for.
func lacks(endpoint *networking.WorkloadEntry, port *networking.ServicePort, host *networking.ServiceEntry) bool {
	isRequired := host.WorkloadSelector.GetLabels()["port.consul.knative.dev/"+port.Name] != "" || strings.HasPrefix(host.Hosts[0], port.Name+".port.")
	return isRequired && endpoint.Ports[port.Name] == 0
}

// checkAdmitted asks istiod's webhook and the API server about every object.
func checkAdmitted(t *testing.T, planned map[string]sink.Service) {
	var group errgroup.Group
	group.SetLimit(4)
	check := func(kind, resource string, object runtime.Object) {
		object = object.DeepCopyObject()
		object.GetObjectKind().SetGroupVersionKind(istio.SchemeGroupVersion.WithKind(kind))
		group.Go(func() error {
			err := errors.Join(shared.Istiod.Validate(t.Context(), object), dryRunCreate(t.Context(), istio.SchemeGroupVersion.WithResource(resource), object))
			if err != nil {
				return fmt.Errorf("%w\n%.3000s", err, fmt.Sprint(object))
			}
			return nil
		})
	}
	for _, s := range planned {
		for _, host := range s.ServiceEntries {
			check("ServiceEntry", "serviceentries", host)
		}
		for _, entry := range s.WorkloadEntries {
			check("WorkloadEntry", "workloadentries", entry)
		}
	}
	if err := group.Wait(); err != nil {
		t.Error(err)
	}
}

func dryRunCreate(ctx context.Context, resource schema.GroupVersionResource, typed runtime.Object) error {
	text, err := json.Marshal(typed)
	if err != nil {
		return err
	}
	object := &kube.Object{}
	if err := object.UnmarshalJSON(text); err != nil {
		return err
	}
	options := metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}, FieldValidation: metav1.FieldValidationStrict}
	_, err = shared.Dynamic.Resource(resource).Namespace(object.GetNamespace()).Create(ctx, object, options)
	return err
}
