package reasons

var ofSource = []Reason{
	{
		Names: []string{"SinkNotFound"}, Condition: "SinkProvided",
		Cause: "The destination doesn't exist, or has never had an address. The adapter is stopped.",
		Next:  "Create the Broker, or correct spec.sink.",
	},
	{
		Names: []string{"SinkUnresolved"}, Condition: "SinkProvided",
		Cause: "The destination has lost its address. The adapter goes on sending to the last one.",
		Next:  "Look at the Broker's status.",
	},
	{
		Names: []string{"SecretMissing"}, Condition: "Watching",
		Cause: "A Secret that the spec names is missing or empty.",
		Next:  "Create it. The kubelet can take a minute to mount it.",
	},
	{
		Names: []string{"ConsulUnreachable"}, Condition: "Watching",
		Cause: "Consul refuses the connection, or doesn't answer in time.",
		Next:  "Check the address, its scheme and any NetworkPolicy.",
	},
	{
		Names: []string{"BadCertificate"}, Condition: "Watching",
		Cause: "Consul's certificate isn't trusted, or Consul refuses the client's.",
		Next:  "Set tls.caCert, tls.serverName or tls.clientCertSecret.",
	},
	{
		Names: []string{"TokenRejected"}, Condition: "Watching",
		Cause: "Consul doesn't know the token, or refuses it.",
		Next:  "Put a valid token into the Secret.",
	},
	{
		Names: []string{"LoginFailed"}, Condition: "Watching",
		Cause: "The auth method is missing, or no binding rule matches.",
		Next:  "Correct the auth method or its binding rule, as Consul's error says.",
	},
	{
		Names: []string{"CatalogEmpty", "InstancesHidden"}, Condition: "Watching",
		Cause: "Consul lists no service, or a service with no instance.",
		Next:  "Give the token service:read and node:read.",
	},
	{
		Names: []string{"PermissionLost"}, Condition: "Watching",
		Cause: "The token can no longer read something that it could before.",
		Next:  "Give the permission back. If you meant it, give the source's annotation consul.knative.dev/release-removals a new value.",
	},
	{
		Names: []string{"NoLeader"}, Condition: "Watching",
		Cause: "Consul's servers have no leader.",
		Next:  "Check them with: consul operator raft list-peers.",
	},
	{
		Names: []string{"RateLimited"}, Condition: "Watching",
		Cause: "Consul or a proxy answers 429 or 503. This is a warning until a service may be out of date.",
		Next:  "Raise the rate limit.",
	},
	{
		Names: []string{"ReadsBehind"}, Condition: "Watching",
		Cause: "Reads wait too long for their turn.",
		Next:  "Check whether Consul is slow. With hundreds of prepared queries, narrow queries.names.",
	},
	{
		Names: []string{"OtherDatacenter"}, Condition: "Watching",
		Cause: "The address leads to a Consul with no path to the source's datacenter.",
		Next:  "Correct the address. To move the source, set consul.datacenter.",
	},
	{
		Names: []string{"UnknownPeer"}, Condition: "Watching",
		Cause: "Consul has no peering of that name.",
		Next:  "Compare consul.peer with: consul peering list.",
	},
	{
		Names: []string{"InvalidFilter", "ConsulError"}, Condition: "Watching",
		Cause: "Consul can't use services.filter, or gives another error.",
		Next:  "Correct what Consul's error names.",
	},
	{
		Names: []string{"SigningKeyMissing"}, Condition: "Watching",
		Cause: "The signing Secret is missing, or has a key of under 16 bytes.",
		Next:  "Correct the Secret.",
	},
	{
		Names: []string{"FailedOver"}, Condition: "WatchingNormally",
		Cause: "Another address than the first is in use.",
		Next:  "Repair the first. The adapter returns to it by itself.",
	},
	{
		Names: []string{"Polling", "PermissionsUnchecked"}, Condition: "WatchingNormally",
		Cause: "A proxy blocks a path or blocking queries, so changes come late or lost permissions look like removals.",
		Next:  "Let the request that the message names through.",
	},
	{
		Names: []string{"WatchesLimited"}, Condition: "WatchingNormally",
		Cause: "A load balancer has used up Consul's connections.",
		Next:  "Set consul.maxWatches to 70.",
	},
	{
		Names: []string{"DeliveryFailing"}, Condition: "Delivering", IsFault: true,
		Cause: "The destination fails or times out. A Broker does so when any subscriber does, so the mesh may be fine.",
		Next:  "Look in the Broker's log for the Trigger that fails. For a 413, let every proxy on the way accept 256 KiB.",
	},
	{
		Names: []string{"DeliverySlow"}, Condition: "Delivering", IsFault: true,
		Cause: "Events wait over 20 seconds.",
		Next:  "Give the Broker more resources, look for a slow subscriber, or raise resyncPeriod.",
	},
}
