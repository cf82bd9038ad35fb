package plugin

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	duckv1 "knative.dev/pkg/apis/duck/v1"

	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
)

type source = sources.ConsulSource

// sourceFlags adds all the flags of create and update.
func sourceFlags(cmd *cobra.Command) *edits {
	e := &edits{flags: cmd.Flags()}
	addConsulFlags(e)
	addSelectionFlags(e, cmd)
	addWatchFlags(e, cmd)
	addSecretFlags(e)
	parsedFlag(e, "sink, s", "Where to send events: a URL, or `kind:name`[:namespace], where kind is broker, channel, ksvc, svc or istiosink", parseSink,
		func(s *source, sink duckv1.Destination) { s.Spec.Sink = sink })
	parsedFlag(e, "ce-override", "A CloudEvents extension to add to every event, as `key=value`; key- removes it (repeatable)", parseEntry, func(s *source, change entry) {
		extensions := change.applyTo(cmp.Or(s.Spec.CloudEventOverrides, &duckv1.CloudEventOverrides{}).Extensions)
		s.Spec.CloudEventOverrides = nil
		if len(extensions) > 0 {
			s.Spec.CloudEventOverrides = &duckv1.CloudEventOverrides{Extensions: extensions}
		}
	})
	parsedFlag(e, "label", "A label, as `key=value`; key- removes it (repeatable)", parseEntry,
		func(s *source, change entry) { s.Labels = change.applyTo(s.Labels) })
	parsedFlag(e, "annotation", "An annotation, as `key=value`; key- removes it (repeatable)", parseEntry,
		func(s *source, change entry) { s.Annotations = change.applyTo(s.Annotations) })
	parsedFlag(e, "replicas", "The `number` of adapter pods: one is the leader, and the others stand by",
		func(text string) (int64, error) { return strconv.ParseInt(text, 10, 32) },
		func(s *source, replicas int64) { s.Spec.Pods.Replicas = new(int32(replicas)) })
	return e
}

func addConsulFlags(e *edits) {
	e.text("address", "Consul's HTTP API, as a `URL` or host:port; separate several with commas for failover", func(s *source, v string) {
		setAddresses(&s.Spec.Consul, v)
	})
	e.text("datacenter", "The `name` of the datacenter to watch (default: the agent's own)", func(s *source, v string) { s.Spec.Consul.Datacenter = v })
	e.text("consul-namespace", "The `name` of a Consul Enterprise namespace", func(s *source, v string) { s.Spec.Consul.Namespace = v })
	e.text("partition", "The `name` of a Consul Enterprise admin partition", func(s *source, v string) { s.Spec.Consul.Partition = v })
	e.text("peer", "The `name` of a peered cluster, to watch the services imported from it", func(s *source, v string) { s.Spec.Consul.Peer = v })
	e.text("tls-server-name", "The `name` to expect in Consul's certificate", func(s *source, v string) {
		editTLS(&s.Spec.Consul, func(tls *sources.TLS) { tls.ServerName = v })
	})
}

func addSelectionFlags(e *edits, cmd *cobra.Command) {
	listFlag(e, "include", "Keep only the services that match one of these `globs`", atCommas, func(s *source, v []common.Glob) { s.Spec.Services.Include = v })
	listFlag(e, "exclude", "Leave out the services that match one of these `globs`", atCommas, func(s *source, v []common.Glob) { s.Spec.Services.Exclude = v })
	listFlag(e, "tag", "Keep only the instances that have all of these `tags`", atCommas, func(s *source, v []string) { s.Spec.Services.Tags = v })
	e.text("filter", "Keep only the instances that match a Consul filter `expression`", func(s *source, v string) { s.Spec.Services.Filter = v })
	e.toggle(cmd, "queries", "Send the results of prepared queries, as services", func(s *source, on bool) { switchWatch(&s.Spec.Queries, on) })
}

func addWatchFlags(e *edits, cmd *cobra.Command) {
	e.toggle(cmd, "services", "Send service events (the default)", func(s *source, on bool) { s.Spec.Services.Enabled = &on })
	e.toggle(cmd, "nodes", "Send node events", func(s *source, on bool) { switchWatch(&s.Spec.Nodes, on) })
	e.toggle(cmd, "checks", "Send check events", func(s *source, on bool) { switchWatch(&s.Spec.Checks, on) })
	e.toggle(cmd, "events", "Send Consul's user events", func(s *source, on bool) { switchWatch(&s.Spec.Events, on) })
	listFlag(e, "key", "Send events for this `key` (repeatable)", whole, func(s *source, keys []string) {
		replaceKeys(s, keys, func(k *sources.KeyWatch) *string { return &k.Key })
	})
	listFlag(e, "key-prefix", "Send events for the keys under this `prefix` (repeatable)", whole, func(s *source, prefixes []string) {
		replaceKeys(s, prefixes, func(k *sources.KeyWatch) *string { return &k.Prefix })
	})
	parsedFlag(e, "resync-period", "How often every service is sent again, as a `duration` (default 60s)", parseDuration,
		func(s *source, period time.Duration) { s.Spec.ResyncPeriod = &metav1.Duration{Duration: period} })
}

func addSecretFlags(e *edits) {
	e.text("token-secret", "The Secret with the ACL token, as `name[:key]`; the default key is token", func(s *source, v string) {
		s.Spec.Consul.Token = secretKey(v, "token")
		if v != "" {
			s.Spec.Consul.Login = nil
		}
	})
	e.text("auth-method", "The `name` of Consul's auth method to log in with, in place of a token", func(s *source, v string) {
		login := cmp.Or(s.Spec.Consul.Login, &sources.Login{})
		login.AuthMethod = v
		s.Spec.Consul.Login = nil
		if v != "" {
			s.Spec.Consul.Login = login
			s.Spec.Consul.Token = nil
		}
	})
	e.text("ca-secret", "The Secret with Consul's CA, as `name[:key]`; the default key is ca.crt", func(s *source, v string) {
		editTLS(&s.Spec.Consul, func(tls *sources.TLS) { tls.CACert = secretKey(v, "ca.crt") })
	})
	e.text("client-cert-secret", "The `name` of the TLS Secret to present to Consul", func(s *source, v string) {
		editTLS(&s.Spec.Consul, func(tls *sources.TLS) { tls.ClientCertSecret = common.ObjectName(v) })
	})
}

// setAddresses replaces all the addresses with those of a list that has commas between them.
func setAddresses(consul *sources.Consul, list string) {
	first, rest, _ := strings.Cut(list, ",")
	consul.Address = first
	consul.Addresses = slices.Collect(strings.FieldsSeq(strings.ReplaceAll(rest, ",", " ")))
}

func secretKey(text, defaultKey string) *sources.SecretKey {
	if text == "" {
		return nil
	}
	name, key, _ := strings.Cut(text, ":")
	return &sources.SecretKey{Name: common.ObjectName(name), Key: cmp.Or(key, defaultKey)}
}

// editTLS leaves no empty tls behind, unless that is all that makes the address HTTPS.
func editTLS(consul *sources.Consul, edit func(*sources.TLS)) {
	tls := cmp.Or(consul.TLS, &sources.TLS{})
	edit(tls)
	if *tls != (sources.TLS{}) {
		consul.TLS = tls
	} else if !slices.ContainsFunc(consul.AllAddresses(), func(address string) bool { return !strings.Contains(address, "://") }) {
		consul.TLS = nil
	}
}

// switchWatch keeps the settings of a watch that is on already.
func switchWatch[T any](watch **T, on bool) {
	if !on {
		*watch = nil
	} else if *watch == nil {
		*watch = new(T)
	}
}

// replaceKeys replaces the watches that set one field. Those that stay keep their settings.
func replaceKeys(s *source, values []string, field func(*sources.KeyWatch) *string) {
	s.Spec.Keys = slices.DeleteFunc(s.Spec.Keys, func(k sources.KeyWatch) bool { return *field(&k) != "" && !slices.Contains(values, *field(&k)) })
	for _, value := range values {
		if !slices.ContainsFunc(s.Spec.Keys, func(k sources.KeyWatch) bool { return *field(&k) == value }) {
			var added sources.KeyWatch
			*field(&added) = value
			s.Spec.Keys = append(s.Spec.Keys, added)
		}
	}
}
