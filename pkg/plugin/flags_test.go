package plugin

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/yaml"
)

func TestFlagsEditASource(t *testing.T) {
	for _, test := range []struct{ before, flags, after string }{
		{``, `-s Broker:default`, `sink: {ref: {apiVersion: eventing.knative.dev/v1, kind: Broker, name: default}}`},
		{``, `--sink channel:c:other`, `sink: {ref: {apiVersion: messaging.knative.dev/v1, kind: Channel, name: c, namespace: other}}`},
		{``, `--sink svc:s`, `sink: {ref: {apiVersion: v1, kind: Service, name: s}}`},
		{``, `--sink notifier`, `sink: {ref: {apiVersion: serving.knative.dev/v1, kind: Service, name: notifier}}`},
		{`sink: {ref: {kind: Broker, name: b}}`, `--sink https://a.example:8/x`, `sink: {uri: "https://a.example:8/x"}`},
		{`services: {include: [a], exclude: [b], tags: [t]}`, `--include c,d --include e --exclude=`, `services: {include: [c, d, e], tags: [t]}`},
		{`ceOverrides: {extensions: {a: b, c: d}}`, `--ce-override a- --ce-override e=f-`, `ceOverrides: {extensions: {c: d, e: f-}}`},
		{`ceOverrides: {extensions: {a: b}}`, `--ce-override a-`, ``},
		{`nodes: {names: [a]}, checks: {}`, `--nodes --no-checks --events --no-services`, `nodes: {names: [a]}, events: {}, services: {enabled: false}`},
		{`keys: [{key: a, includeValues: true}, {key: b}, {prefix: p}]`, `--key a --key c,d`, `keys: [{key: a, includeValues: true}, {prefix: p}, {key: "c,d"}]`},
		{``, `--token-secret s --ca-secret s:ca.pem`, `consul: {token: {name: s, key: token}, tls: {caCert: {name: s, key: ca.pem}}}`},
		{`consul: {address: "https://a", tls: {serverName: x}}`, `--tls-server-name= --address http://a`, `consul: {address: "http://a"}`},
		{`consul: {address: a, tls: {serverName: x}}`, `--tls-server-name=`, `consul: {address: a, tls: {}}`},
		{``, `--resync-period 90 --replicas 0`, `resyncPeriod: 90s, pods: {replicas: 0}`},
	} {
		var got, want source
		cmd := &cobra.Command{}
		edits := sourceFlags(cmd)
		for _, err := range []error{
			yaml.UnmarshalStrict([]byte("{"+test.before+"}"), &got.Spec),
			yaml.UnmarshalStrict([]byte("{"+test.after+"}"), &want.Spec),
			cmd.ParseFlags(strings.Fields(test.flags)),
		} {
			if err != nil {
				t.Fatalf("%s: %v", test.flags, err)
			}
		}
		edits.apply(&got)
		if diff := cmp.Diff(want.Spec, got.Spec); diff != "" {
			t.Errorf("%s (-want +got):\n%s", test.flags, diff)
		}
	}
}

func TestBadCommandLines(t *testing.T) {
	for line, want := range map[string]string{
		"prevew":                    "Did you mean this?\n  preview",
		"describe":                  "takes one argument: the name of the ConsulSource",
		"create c":                  `"address" not set`,
		"create c --sink topic:x":   "where kind is broker",
		"create c --sink broker:":   "where kind is broker",
		"create c --sink ftp://x":   "http or https",
		"update c --wait --no-wait": "none of the others",
		"update c --label team":     "key=value",
		"update c --wait-timeout 0": "above 0",
		"preview -o table":          "yaml or json",
	} {
		streams, _, _, stderr := genericiooptions.NewTestIOStreams()
		args := append(strings.Fields(line), "--kubeconfig="+filepath.Join(t.TempDir(), "absent"))
		if exitCode := Run(t.Context(), args, streams); exitCode != 1 || !strings.Contains(stderr.String(), want) {
			t.Errorf("%s: exit code %d and %q, want 1 and %q", line, exitCode, stderr, want)
		}
	}
}
