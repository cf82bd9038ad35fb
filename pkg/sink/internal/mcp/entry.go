// Package mcp is the output that serves the desired objects to istiod, by MCP over xDS.
//
// Every pod has a Store and a Server. The leader fills its Store through the Output and saves it as a Snapshot.
// The other pods fill theirs through a Follower.
package mcp

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/timestamppb"
	mcpapi "istio.io/api/mcp/v1alpha1"
	networking "istio.io/api/networking/v1"
	istio "istio.io/client-go/pkg/apis/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"knative.dev/pkg/kmap"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// kind is the type that istiod asks for.
type kind string

const (
	serviceEntries  kind = "networking.istio.io/v1/ServiceEntry"
	workloadEntries kind = "networking.istio.io/v1/WorkloadEntry"
)

// labelRevision makes the istiods of other revisions pass an entry over.
const labelRevision = "istio.io/rev"

var (
	resourceType = typeURL(&mcpapi.Resource{})
	bodyTypes    = map[kind]string{serviceEntries: typeURL(&networking.ServiceEntry{}), workloadEntries: typeURL(&networking.WorkloadEntry{})}
	// An entry's version is a digest of its encoding, which must therefore be the same in every pod.
	deterministic = proto.MarshalOptions{Deterministic: true}
)

func typeURL(message proto.Message) string {
	return "type.googleapis.com/" + string(proto.MessageName(message))
}

// key names an entry. Its name is namespace/name.
type key struct {
	kind kind
	name string
}

func servedKey(of output.Key) key {
	name := of.Namespace + "/" + of.Name
	if of.IsHost() {
		return key{serviceEntries, name}
	}
	return key{workloadEntries, name}
}

// entry is an object, encoded once for all answers. It never changes.
type entry struct {
	key
	service, version string
	// created decides which ServiceEntry istiod prefers, where several have one host.
	created time.Time
	// stub is full without its content, for a client that has this version already.
	full, stub *anypb.Any
}

func encode(object output.Object, created time.Time) (*entry, error) {
	k := servedKey(output.KeyOf(object))
	labels := object.GetLabels()
	var spec proto.Message
	switch typed := object.(type) {
	case *istio.ServiceEntry:
		spec = &typed.Spec
	case *istio.WorkloadEntry:
		// istiod may not push the removal of one of two entries that agree in workload name and address.
		// It can meet any two here, since it may skip the states in between.
		labels = kmap.ExcludeKeys(labels, translate.LabelWorkloadName)
		spec = &typed.Spec
	}
	body, err := deterministic.Marshal(spec)
	if err != nil {
		return nil, err
	}
	resource := &mcpapi.Resource{
		Metadata: &mcpapi.Metadata{Name: k.name, CreateTime: timestamppb.New(created), Labels: labels, Annotations: object.GetAnnotations()},
		Body:     &anypb.Any{TypeUrl: bodyTypes[k.kind], Value: body},
	}
	unversioned, err := deterministic.Marshal(resource)
	if err != nil {
		return nil, err
	}
	digest := sha256.Sum256(unversioned)
	resource.Metadata.Version = hex.EncodeToString(digest[:8])
	full, err := deterministic.Marshal(resource)
	if err != nil {
		return nil, err
	}
	return newEntry(resource, full)
}

// newEntry takes a resource both parsed and encoded.
func newEntry(resource *mcpapi.Resource, encoded []byte) (*entry, error) {
	metadata := resource.GetMetadata()
	e := &entry{
		key:     key{name: metadata.GetName()},
		service: metadata.GetAnnotations()[translate.AnnotationService], version: metadata.GetVersion(),
		created: metadata.GetCreateTime().AsTime(), full: &anypb.Any{TypeUrl: resourceType, Value: encoded},
	}
	for kind, bodyType := range bodyTypes {
		if resource.GetBody().GetTypeUrl() == bodyType {
			e.kind = kind
		}
	}
	if e.kind == "" || len(resource.Body.Value) == 0 {
		return nil, fmt.Errorf("%.100q holds no ServiceEntry or WorkloadEntry", e.name)
	}
	stub := &mcpapi.Resource{Metadata: &mcpapi.Metadata{Name: e.name, Version: e.version}, Body: &anypb.Any{TypeUrl: bodyTypes[e.kind]}}
	if revision, set := metadata.Labels[labelRevision]; set {
		stub.Metadata.Labels = map[string]string{labelRevision: revision}
	}
	var err error
	e.stub, err = anypb.New(stub)
	return e, err
}

// decode undoes encode.
func (e *entry) decode() (output.Object, error) {
	var resource mcpapi.Resource
	if err := e.full.UnmarshalTo(&resource); err != nil {
		return nil, err
	}
	namespace, name, _ := strings.Cut(e.name, "/")
	meta := metav1.ObjectMeta{
		Namespace: namespace, Name: name, CreationTimestamp: metav1.NewTime(e.created),
		Labels: resource.Metadata.Labels, Annotations: resource.Metadata.Annotations,
	}
	if e.kind == workloadEntries {
		workload := &istio.WorkloadEntry{ObjectMeta: meta}
		return workload, resource.Body.UnmarshalTo(&workload.Spec)
	}
	host := &istio.ServiceEntry{ObjectMeta: meta}
	if err := resource.Body.UnmarshalTo(&host.Spec); err != nil {
		return nil, err
	}
	if len(host.Spec.Hosts) == 0 {
		return nil, errors.New("it has no host")
	}
	return host, nil
}

// storedOf decodes entries for a pipeline to restore from.
func storedOf(entries []*entry) (stored output.Stored, err error) {
	for _, e := range entries {
		object, err := e.decode()
		if err != nil {
			return output.Stored{}, fmt.Errorf("decoding %.100q: %w", e.name, err)
		}
		stored.Add(object)
	}
	return stored, nil
}
