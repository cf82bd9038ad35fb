package reasons

var ofClaim = []Reason{
	{
		Names: []string{"NotDelegated", "SinkNotFound", "NotAccepted"}, Condition: "Accepted",
		Cause: "The sink doesn't delegate the service to this namespace, or doesn't exist.",
		Next:  "Check the names, and ask the sink's owner for a delegation.",
	},
	{
		Names: []string{"AlreadyClaimed"}, Condition: "Accepted",
		Cause: "An older claim has the service.",
		Next:  "Delete one of the two.",
	},
	{
		Names: []string{"SinkSelectsPods"}, Condition: "Accepted",
		Cause: "A rule of the sink gives the service a podSelector.",
		Next:  "Ask the sink's owner to remove that.",
	},
	{
		Names: []string{"SinkNameTaken"}, Condition: "Accepted",
		Cause: "Another IstioSink of the same name writes in this namespace.",
		Next:  "Rename one of the sinks.",
	},
	{
		Names: []string{"NamespaceDeleted"}, Condition: "Accepted",
		Cause: "The namespace is being deleted.",
		Next:  "Wait until the service has moved back.",
	},
	{
		Names: []string{"AwaitingMatch", "AwaitingSink", "Moving", "Writing", "AwaitingRegistrar"},
		Cause: "The claim hasn't taken effect yet.",
		Next:  "Wait for a minute.",
	},
	{
		Names: []string{"SinkNotReady", "NamespaceUnusable"}, Condition: "SinkReady",
		Cause: "The sink isn't running, or can't work in this namespace.",
		Next:  "Tell its owner.",
	},
	{
		Names: []string{"Excluded"}, Condition: "Applied",
		Cause: "The sink leaves the service out.",
		Next:  "Ask its owner to set exclude: false for it.",
	},
	{
		Names: []string{"NoRegistrar", "RegistrarNotRunning"}, Condition: "Registered",
		Cause: "The sink has no registrar that works.",
		Next:  "Tell its owner.",
	},
	{
		Names: []string{"NoEndpoints"}, Condition: "Ready",
		Cause: "The service has no healthy instance and no Ready pod.",
		Next:  "Check its health checks and its pods.",
	},
}
