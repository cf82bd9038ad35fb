package reasons

var ofProblems = []Reason{
	{
		Names: []string{"WriteRefused", "WriteFailed"}, IsFault: true,
		Cause: "The API server or a webhook refuses one of the service's objects, or fails.",
		Next:  "Correct the policy, the quota or the webhook that the message names. The sink keeps trying.",
	},
	{
		Names: []string{"Undeliverable"}, IsFault: true,
		Cause: "The service's events fail while others pass.",
		Next:  "Let every proxy on the way accept 256 KiB, and look in the Broker's log.",
	},
	{
		Names: []string{"Unreadable"}, IsFault: true,
		Cause: "Consul gives an error for the service.",
		Next:  "Correct what the error names, or exclude the service in the source.",
	},
	{
		Names: []string{"Overdue"}, IsFault: true,
		Cause: "The source lists the service, but its own events don't arrive.",
		Next:  "Check the source's problems and the Trigger's filter. To leave it out, set exclude in the sink.",
	},
	{
		Names: []string{"HostClaimed"},
		Cause: "Another service, a ServiceEntry or a Kubernetes Service has the host.",
		Next:  "Rename or remove one of the two.",
	},
	{
		Names: []string{"NoVirtualIP"}, IsFault: true,
		Cause: "The range of virtual IPs is full.",
		Next:  "Widen virtualIPRange.",
	},
	{
		Names: []string{"InvalidHost"},
		Cause: "An alias, a tag or a port gives no valid host name.",
		Next:  "Change that setting.",
	},
	{
		Names: []string{"TooLarge"},
		Cause: "An instance is too big for an event, and is skipped.",
		Next:  "Shorten its tags or Meta.",
	},
	{
		Names: []string{"InvalidAddress"},
		Cause: "An instance has no address that proxies can use, and is skipped.",
		Next:  "Correct its registration, or set address.",
	},
	{
		Names: []string{"NameNotFollowed"},
		Cause: "An instance's address is a Consul name that loops, or that no source sends.",
		Next:  "Correct its registration, or have a source send that service.",
	},
	{
		Names: []string{"InvalidPort", "MissingPort"},
		Cause: "An instance has no valid port, or lacks one that is listed under ports, and is skipped.",
		Next:  "Correct its registration, or set port.",
	},
	{
		Names: []string{"ServiceNotFound"},
		Cause: "The name of a rule or a claim matches no service.",
		Next:  "Correct the name, or remove it.",
	},
	{
		Names: []string{"UDP", "LeftToDNS"},
		Cause: "The mesh can't carry the name, so it is left to Consul's DNS.",
		Next:  "Leave it so, or use the setting that the message names.",
	},
	{
		Names: []string{"HostnameNotRouted", "ResolutionChanged"},
		Cause: "The chosen resolution doesn't fit the instances.",
		Next:  "Use resolution: AUTO.",
	},
	{
		Names: []string{"RoleFailing"},
		Cause: "A failing port gets traffic, because no machine is wholly healthy.",
		Next:  "Repair that port on some machine.",
	},
	{
		Names: []string{"HostLeftOut", "PortLeftOut"},
		Cause: "A service has too many tags or ports, or an invalid one.",
		Next:  "Narrow hosts.tags, or correct the registration.",
	},
	{
		Names: []string{"PortDropped"},
		Cause: "An old port has made room for a new one.",
		Next:  "Move its callers to a current port, and set port.",
	},
	{
		Names: []string{"ClaimLimited"},
		Cause: "A claim asks for a wider exportTo or another waypoint than the sink allows.",
		Next:  "Change the claim, or ask the sink's owner.",
	},
	{
		Names: []string{"NameRewritten"},
		Cause: "The service's name can't be part of a host.",
		Next:  "Use the host that the message gives, or add an alias.",
	},
	{
		Names: []string{"UnknownProtocol"},
		Cause: "Istio doesn't know an instance's protocol.",
		Next:  "Set protocol.",
	},
	{
		Names: []string{"LabelDropped"},
		Cause: "A tag or a Meta key can't be a label.",
		Next:  "Leave it so, or narrow labels.",
	},
	{
		Names: []string{"QuerySkipped"},
		Cause: "A prepared query is a template, or a service has its name.",
		Next:  "Add a plain query for each name that callers use.",
	},
}
