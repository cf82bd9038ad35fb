package output

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/testing/protocmp"
	networking "istio.io/api/networking/v1"
	istio "istio.io/client-go/pkg/apis/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestUnpackGivesAnEqualCopy(t *testing.T) {
	meta := metav1.ObjectMeta{
		Name: "web", Namespace: "mesh", Labels: map[string]string{"a": ""}, Annotations: map[string]string{"consul.knative.dev/node": "ü"},
		OwnerReferences: []metav1.OwnerReference{{Kind: "IstioSink", UID: "1"}},
	}
	endpoint := &networking.WorkloadEntry{Address: "192.0.2.1", Ports: map[string]uint32{"main": 80}}
	for _, object := range []Object{
		&istio.ServiceEntry{ObjectMeta: meta, Spec: networking.ServiceEntry{Hosts: []string{"web"}, Endpoints: []*networking.WorkloadEntry{endpoint}}},
		&istio.WorkloadEntry{ObjectMeta: meta, Spec: networking.WorkloadEntry{Address: "192.0.2.1", Weight: 2}},
		&istio.WorkloadEntry{},
	} {
		packed := Pack(object)
		packed.Unpack().SetName("changed")
		if diff := cmp.Diff(object, packed.Unpack(), protocmp.Transform()); diff != "" {
			t.Error(diff)
		}
	}
}
