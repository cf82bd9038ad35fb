package reasons

var ofSink = []Reason{
	{
		Names: []string{"SourceNotFound"}, Condition: "SourcesFound", IsFault: true,
		Cause: "A listed ConsulSource doesn't exist. This is a warning while another does.",
		Next:  "Create it, or take it off spec.sources, which removes its services from the mesh.",
	},
	{
		Names: []string{"IstioNotInstalled"}, Condition: "Writing",
		Cause: "The cluster lacks Istio's CRDs.",
		Next:  "Install Istio.",
	},
	{
		Names: []string{"WritesRefused"}, Condition: "Writing",
		Cause: "An admission policy, a quota or RBAC refuses the sink's writes.",
		Next:  "Let the sink's ServiceAccount write ServiceEntries and WorkloadEntries.",
	},
	{
		Names: []string{"APIServerError"}, Condition: "Writing",
		Cause: "Watching or writing fails.",
		Next:  "Check the API server and Istio's webhook, as the error says.",
	},
	{
		Names: []string{"CatalogIncomplete"}, Condition: "Writing",
		Cause: "With MCP, the sink doesn't answer istiod before it has every service.",
		Next:  "Wait two minutes. If it lasts, check the source and the Trigger.",
	},
	{
		Names: []string{"SnapshotNotSaved"}, Condition: "Writing",
		Cause: "With MCP, a ConfigMap of the snapshot is refused or too big. istiod is still served.",
		Next:  "Allow the write, or split the catalog over several sinks.",
	},
	{
		Names: []string{"EventPoliciesNotReady"}, Condition: "EventPoliciesReady",
		Cause: "An EventPolicy admits nobody.",
		Next:  "Correct it, or delete it.",
	},
	{
		Names: []string{"EventPoliciesGetFailed"}, Condition: "EventPoliciesReady",
		Cause: "The controller can't list the EventPolicies.",
		Next:  "Restore the ClusterRoleBinding eventing-consul-event-policy-reader.",
	},
	{
		Names: []string{"AwaitingListing"}, Condition: "SourcesHeard",
		Cause: "No list of services has arrived since the sink started.",
		Next:  "Wait for one resyncPeriod.",
	},
	{
		Names: []string{"SourceSilent"}, Condition: "SourcesHeard", IsFault: true,
		Cause: "Three lists of services in a row haven't arrived.",
		Next:  "Check that the source is Ready, and that the Trigger lets catalog.listed through.",
	},
	{
		Names: []string{"SigningKeyMissing", "BadSignature"}, Condition: "SourcesHeard", IsFault: true,
		Cause: "The sink and a source have no signing key in common.",
		Next:  "Give both the same Secret, and name it as signingSecret in spec.sources.",
	},
	{
		Names: []string{"PlainHTTP", "Unauthenticated"}, Condition: "SourcesHeard", IsFault: true,
		Cause: "A source's events are refused for plain HTTP or for their token.",
		Next:  "Refer to the sink by ref, and not by uri.",
	},
	{
		Names: []string{"ClockSkew"}, Condition: "SourcesHeard", IsFault: true,
		Cause: "Events are over 10 minutes away from the sink's clock.",
		Next:  "Correct the nodes' clocks, or clear the Broker's backlog.",
	},
	{
		Names: []string{"SenderForbidden"}, Condition: "Receiving", IsFault: true,
		Cause: "No EventPolicy admits a source's events.",
		Next:  "Add the sender that the message names to a policy.",
	},
	{
		Names: []string{"TokenKeysUnavailable"}, Condition: "Receiving", IsFault: true,
		Cause: "The sink can't read the cluster's keys for checking tokens.",
		Next:  "Bind the ClusterRole system:service-account-issuer-discovery to its ServiceAccount.",
	},
	{
		Names: []string{"IngressUnreadable"}, Condition: "Receiving", IsFault: true,
		Cause: "The sink can't watch the Secret with its settings for senders.",
		Next:  "Check the controller and the API server.",
	},
	{
		Names: []string{"InvalidFeatureFlag"}, Condition: "Receiving",
		Cause: "One of Knative's flags has an unknown value.",
		Next:  "Correct the ConfigMap config-features.",
	},
	{
		Names: []string{"RemovalsHeld"}, Condition: "RemovalsApplied", IsFault: true,
		Cause: "Most of a catalog has disappeared at once.",
		Next:  "Restore the services. If you meant it, give the sink's annotation consul.knative.dev/release-removals a new value.",
	},
	{
		Names: []string{"Paused", "Pausing"}, Condition: "ChangesApplied", IsFault: true,
		Cause: "The sink is paused, so the mesh doesn't follow Consul.",
		Next:  "Set spec.paused to false when the incident is over.",
	},
	{
		Names: []string{"NamespaceUnusable"}, Condition: "ClaimsServed", IsFault: true,
		Cause: "The sink can't get its rights in a claim's namespace.",
		Next:  "Allow the controller's RoleBinding there.",
	},
	{
		Names: []string{"ExportToIgnored", "MeshModeUnknown"}, Condition: "ExportToHonored",
		Cause: "The mesh has ambient mode, or may have, and those callers ignore exportTo.",
		Next:  "If it has, roll out under trial names instead.",
	},
	{
		Names: []string{"NoIstiod"}, Condition: "IstiodConnected", IsFault: true,
		Cause: "With MCP, no istiod is connected.",
		Next:  "Add status.mcp.address to istiod's configSources, and let it reach that port.",
	},
	{
		Names: []string{"IstiodBehind"}, Condition: "IstiodConnected", IsFault: true,
		Cause: "An istiod hasn't acknowledged an answer for 20 seconds.",
		Next:  "Check its CPU and its log.",
	},
	{
		Names: []string{"ObjectsKept", "AwaitingIstiod", "RemovingObjects", "WritingObjects", "MCPKept"}, Condition: "OutputChanged",
		Cause: "A change of output is under way.",
		Next:  "Take the step that the message names.",
	},
	{
		Names: []string{"AmbientNotServed"}, Condition: "AmbientServed",
		Cause: "With MCP, callers in ambient mode see none of the hosts.",
		Next:  "Use the output Kubernetes, unless only sidecars call them.",
	},
}
