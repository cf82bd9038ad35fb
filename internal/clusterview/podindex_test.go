package clusterview

import "testing"

func TestWhichAddressesAreAPods(t *testing.T) {
	live := &Pod{Addresses: []string{"10.1.2.3", "fd00::3"}, Hostname: "web-0", Subdomain: "web", State: PodReady}
	gone := &Pod{Addresses: []string{"10.1.2.4"}, Hostname: "web-0", Subdomain: "web", State: PodGone}
	onNode := &Pod{Addresses: []string{"192.0.2.1"}, State: PodReady}
	for _, order := range [][]*Pod{{live, gone, onNode}, {onNode, gone, live}} {
		index := NewPodIndex("shop", order)
		for address, want := range map[string]*Pod{
			"10.1.2.3": live, " [FD00:0::3] ": live, "Web-0": live, "web-0.web.shop.svc.cluster.local.": live, "web-0.web.shop.svc": live,
			"10-1-2-3.shop.pod.cluster.local": live, "10-1-2-3.web.shop.svc.cluster.local": live, "fd00--3.shop.pod": live,
			"10.1.2.4":          gone,
			"web-0.example.com": nil, "web-0.web.bank.svc.cluster.local": nil, "web.shop.svc.cluster.local": nil, "": nil, "192.0.2.1": nil,
		} {
			if got := index.At(address, false); got != want {
				t.Errorf("%q is %+v, want %+v", address, got, want)
			}
		}
		if index.At("192.0.2.1", true) != onNode {
			t.Error("a pod on its node's network isn't found by its port")
		}
	}
}
