package reconciler

import (
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/eventingconsul/eventing-consul/internal/workload"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

const (
	// grantedRole is a ClusterRole. A Role could be emptied and bound by a team's administrator, and would then be repaired for them.
	grantedRole = "eventing-consul-sink-for-claims"
	// annotationDeleteEntries on a grant says that its namespace's entries go with the sink, whose spec is gone by then.
	annotationDeleteEntries = translate.Domain + "/delete-entries"
)

// grantName differs for sinks of one name in two namespaces.
func grantName(sink types.NamespacedName) string {
	return workload.Name("IstioSink", sink.Namespace+"."+sink.Name)
}

// grantLabels are those of the sink's entries, since an owner reference can't reach into another namespace.
func grantLabels(sink types.NamespacedName) map[string]string {
	return map[string]string{translate.LabelSink: sink.Name, translate.LabelSinkNamespace: sink.Namespace}
}

// newGrant gives a sink's pods their rights in the namespace of an accepted claim.
func newGrant(sink *sinks.IstioSink, namespace, serviceAccount string) *rbacv1.RoleBinding {
	grant := &rbacv1.RoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: grantName(nameOf(sink)), Namespace: namespace, Labels: grantLabels(nameOf(sink))},
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: grantedRole},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: sink.Namespace, Name: serviceAccount}},
	}
	if len(translate.Owners(sink)) > 0 && namespace != sink.Namespace {
		metav1.SetMetaDataAnnotation(&grant.ObjectMeta, annotationDeleteEntries, "true")
	}
	return grant
}

func nameOf(sink *sinks.IstioSink) types.NamespacedName {
	return types.NamespacedName{Namespace: sink.Namespace, Name: sink.Name}
}
