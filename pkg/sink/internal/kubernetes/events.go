package kubernetes

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/record"
)

// NewEventRecorder makes one that works until the context ends. It is given object references.
func (c Client) NewEventRecorder(ctx context.Context) record.EventRecorder {
	// By default, an object's Events are merged from the tenth on and dropped from the 25th, though each is of another host.
	byMessage := func(event *corev1.Event) string { return fmt.Sprint(event.InvolvedObject.UID, event.Message) }
	broadcaster := record.NewBroadcaster(record.WithContext(ctx), record.WithCorrelatorOptions(record.CorrelatorOptions{
		KeyFunc:     func(event *corev1.Event) (string, string) { return byMessage(event), "" },
		SpamKeyFunc: byMessage, QPS: 1,
	}))
	broadcaster.StartRecordingToSink(&coreclient.EventSinkImpl{Interface: c.apis.core.Events(metav1.NamespaceAll)})
	return broadcaster.NewRecorder(nil, corev1.EventSource{Component: fieldManager})
}
