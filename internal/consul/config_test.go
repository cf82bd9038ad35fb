package consul

import (
	"fmt"
	"testing"

	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
)

func TestCredentialsTravelInClearOnlyWhereThatIsMeant(t *testing.T) {
	token := &sources.SecretKey{Name: "consul", Key: "token"}
	for _, test := range []struct {
		spec      sources.Consul
		variable  string
		addresses string
	}{
		{sources.Consul{Address: "consul:8500"}, "", "[http://consul:8500]"},
		{sources.Consul{Address: " consul:8500", Token: token}, "", "[https://consul:8500]"},
		{sources.Consul{Address: "consul:8500", Login: &sources.Login{}}, "", "[https://consul:8500]"},
		{sources.Consul{Address: "10.0.0.1:8500"}, "secret", "[https://10.0.0.1:8500]"},
		{sources.Consul{Address: "HTTP://consul:8500", Addresses: []string{"other"}, Token: token}, "", "[http://consul:8500 https://other]"},
		{sources.Consul{Address: "LocalHost", Addresses: []string{"127.0.0.2:8500", "[::1]:8500"}, Token: token}, "", "[http://LocalHost http://127.0.0.2:8500 http://[::1]:8500]"},
		{sources.Consul{Address: "localhost.example", Token: token}, "", "[https://localhost.example]"},
	} {
		t.Setenv("CONSUL_HTTP_TOKEN", test.variable)
		config, err := NewConfig(test.spec, func(_, _ string) Credential { return Credential{File: "token"} }, Credential{})
		if got := fmt.Sprint(config.Addresses); err != nil || got != test.addresses {
			t.Errorf("got %s and %v, want %s", got, err, test.addresses)
		}
	}
}
