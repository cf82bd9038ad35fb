package events

// Part numbers the events that share one sequence. Their lists, joined in order, are the whole.
type Part struct {
	// number is the position of this part, starting at 1.
	Number int `json:"number"`
	// count is the total number of parts.
	Count int `json:"count"`
}

const (
	// MaxParts bounds the parts of one service or listing.
	MaxParts = 256
	// MaxNameBytes bounds a service's name.
	MaxNameBytes = 1024
)
