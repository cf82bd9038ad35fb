package reconciler

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/eventingconsul/eventing-consul/internal/workload"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/access"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/certificate"
)

// ingress keeps up the Secret that tells a sink's pods who may send to them.
type ingress struct {
	workloads *workload.Reconciler
	policies  *policyReader
}

// reconcile gives the CAs in the Secret.
func (i ingress) reconcile(ctx context.Context, sink *sinks.IstioSink, pods workload.Workload, flags features, servesMCP bool) (caCerts string, err error) {
	settings := access.Settings{RequireTLS: flags.encryption == strict}
	senders := withoutOIDC
	if flags.oidc {
		senders = i.authorize(ctx, sink, flags.defaultMode)
		settings.Audience = audienceOf(sink)
		settings.Rules = senders.rules
	}
	encoded, err := settings.Encode()
	if err != nil {
		return "", fmt.Errorf("encoding the ingress settings: %w", err)
	}

	var renewErr error
	fill := func(secret *corev1.Secret) {
		if secret.Data == nil {
			secret.Data = map[string][]byte{}
		}
		secret.Data[access.SettingsKey] = encoded
		// With encryption off the certificates stay, so that turning it on again needs no new CA.
		if _, err := certificate.Load(secret.Data); flags.encryption != disabled || servesMCP || !errors.Is(err, certificate.ErrNone) {
			renewErr = certificate.Renew(time.Now(), secret.Data, serviceHosts(pods))
		}
	}
	cached := i.workloads.Informers.Core().V1().Secrets().Lister().Secrets(sink.Namespace)
	want := &corev1.Secret{ObjectMeta: pods.Meta(ingressSecret(pods))}
	if _, err := cached.Get(want.Name); apierrors.IsNotFound(err) {
		fill(want) // Otherwise each pass would make keys, only to drop them.
	}
	secret, err := workload.Ensure(ctx, cached, i.workloads.Client.CoreV1().Secrets(sink.Namespace), want, func(have, _ *corev1.Secret) { fill(have) })
	if err := errors.Join(err, renewErr); err != nil {
		return "", fmt.Errorf("reconciling the ingress Secret: %w", err)
	}
	senders.mark(&sink.Status)
	return string(secret.Data[certificate.CACerts]), nil
}

func (i ingress) authorize(ctx context.Context, sink *sinks.IstioSink, defaultMode string) authorization {
	policies, err := i.policies.list(ctx, sink.Namespace)
	if err != nil {
		return authorization{reason: "EventPoliciesGetFailed", message: fmt.Sprintf("all senders are refused, because the EventPolicies can't be read: %v", err)}
	}
	return authorizationOf(sink, policies, defaultMode)
}
