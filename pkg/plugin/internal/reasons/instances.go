package reasons

// ofInstances are why one gets no traffic though its registration is sound. preview, explain and the log show them.
var ofInstances = []Reason{
	{
		Names: []string{"Unhealthy"},
		Cause: "It is critical or in maintenance.",
		Next:  "Repair it, or its check.",
	},
	{
		Names: []string{"ZeroWeight"},
		Cause: "Its weight is 0, and other instances have a higher one.",
		Next:  "Register it with another weight.",
	},
	{
		Names: []string{"MachineIncomplete"},
		Cause: "Its machine fails or lacks one of the service's interfaces.",
		Next:  "Repair the other port, or set port if they are replicas.",
	},
	{
		Names: []string{"SidePort"},
		Cause: "Its port is a dynamic one beside a fixed one, or has another protocol than the host's.",
		Next:  "Give its tag a host with hosts.tags.",
	},
	{
		Names: []string{"OtherFamily"},
		Cause: "Its address isn't of the family of virtualIPRange.",
		Next:  "Register it with lan_ipv4 or lan_ipv6.",
	},
	{
		Names: []string{"Connect", "FromKubernetes"},
		Cause: "It is a Connect proxy or gateway, or consul-k8s has registered it.",
		Next:  "Set includeConnect or includeKubernetes.",
	},
	{
		Names: []string{"RegisteredPod", "Pod"},
		Cause: "It stands for a pod of this cluster.",
		Next:  "Leave it so. It gets traffic as a pod.",
	},
	{
		Names: []string{"Awaited"},
		Cause: "Its address names a service that the sink has yet to hear of.",
		Next:  "Wait for one resyncPeriod.",
	},
}
