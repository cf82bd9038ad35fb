package reasons

var ofAnyKind = []Reason{
	{
		Names: []string{"InvalidSpec"},
		Cause: "The spec has a mistake that the API server can't refuse. A sink goes on with its last valid spec.",
		Next:  "Correct the field that the message names.",
	},
	{
		Names: []string{"Starting"},
		Cause: "The pod is up, and is reading Consul or its entries.",
		Next:  "Wait for a minute.",
	},
	{
		Names: []string{"PodsUnavailable"}, Condition: "Deployed",
		Cause: "No pod is ready.",
		Next:  "Read the pods' events and logs.",
	},
	{
		Names: []string{"Stalled"},
		Cause: "A pod's work is stuck. It restarts after 2 minutes.",
		Next:  "Check its CPU and memory limits.",
	},
	{
		Names: []string{"DeploymentFailed"}, Condition: "Deployed",
		Cause: "An object or a pod can't be created.",
		Next:  "Correct the quota or the admission policy that the message names.",
	},
	{
		Names: []string{"NameTaken"}, Condition: "Deployed",
		Cause: "Someone else's object has a name that the controller needs.",
		Next:  "Rename one of the two.",
	},
	{
		Names: []string{"ScaledToZero"}, Condition: "Deployed",
		Cause: "pods.replicas is 0.",
		Next:  "Raise it.",
	},
}
