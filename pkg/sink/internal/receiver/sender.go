package receiver

import (
	"sync"
	"time"

	"github.com/eventingconsul/eventing-consul/internal/program"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// sender is what the receiver keeps for one listed source.
type sender struct {
	keys  program.KeyFolder
	mu    sync.Mutex
	parts events.Assembler
}

func (s *sender) join(part events.Update, size int) (whole events.Update, complete bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.parts.Add(time.Now(), part, size)
}
