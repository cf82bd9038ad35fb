package reasons

var ofRegistrar = []Reason{
	{
		Names: []string{"SinkNotFound"}, Condition: "SinkProvided",
		Cause: "Its IstioSink is missing. It keeps up what it has registered.",
		Next:  "Create the sink, or correct spec.sink.",
	},
	{
		Names: []string{"PermissionDenied"}, Condition: "Registering",
		Cause: "The token lacks node:write for the cluster's node, or service:write for a claimed service.",
		Next:  "Add that rule to its policy.",
	},
	{
		Names: []string{"NodeTaken"}, Condition: "Registering",
		Cause: "The cluster's node has a Consul agent.",
		Next:  "Create the registrar again with another name in spec.cluster.",
	},
	{
		Names: []string{"APIServerError"}, Condition: "Registering",
		Cause: "Its pods can't read their ConfigMap.",
		Next:  "Check the controller and the API server.",
	},
	{
		Names: []string{"ClusterNameShared"}, Condition: "RegisteringNormally",
		Cause: "Another cluster has instances on the node.",
		Next:  "If that cluster is gone, deregister the node.",
	},
	{
		Names: []string{"NodeFailing"}, Condition: "RegisteringNormally", IsFault: true,
		Cause: "The node has a failing check, so Consul gives out none of its instances.",
		Next:  "Deregister that check.",
	},
	{
		Names: []string{"NodesHidden"}, Condition: "RegisteringNormally",
		Cause: "The token can't read all nodes, so a pod may be registered twice.",
		Next:  "Give it node:read for all nodes.",
	},
}
