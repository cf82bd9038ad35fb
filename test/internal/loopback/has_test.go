package loopback

import "testing"

func TestHas(t *testing.T) {
	for address, want := range map[string]bool{
		"127.0.0.1:80": true, "127.9.0.2:80": true, "[::1]:80": true, "localhost:80": true,
		"192.0.2.1:80": false, "0.0.0.0:80": false, "[::]:80": false, ":80": false, "127.0.0.1": false,
		"localhost.example:80": false, "127.0.0.1.example:80": false,
	} {
		if got := Has(address); got != want {
			t.Errorf("Has(%q) is %t", address, got)
		}
	}
}
