package kubernetes

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
)

// WatchSecret tells of one Secret's entries, or of why they can't be had, until the context ends.
// A mounted Secret would follow a change only after a minute or so.
func WatchSecret(ctx context.Context, secrets coreclient.SecretInterface, name string, changed func(map[string][]byte), failed func(error)) {
	missing := fmt.Errorf("there is no Secret %s", name)
	handler := Handler{
		Changed: func(object output.Object) { changed(object.(*corev1.Secret).Data) },
		Deleted: func(output.Object) { failed(missing) },
		Failed:  func(err error) { failed(fmt.Errorf("watching the Secret %s: %w", name, err)) },
	}
	handler.Listed = func(objects []output.Object, _ string) {
		if len(objects) == 0 {
			failed(missing)
		} else {
			handler.Changed(objects[0])
		}
	}
	runReflector(ctx, listWatch(secrets, byName(name)), &corev1.Secret{}, &reflectorStore{Handler: handler})
}
