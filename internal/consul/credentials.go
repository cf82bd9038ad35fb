package consul

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"github.com/eventingconsul/eventing-consul/internal/program"
)

// Credential is a secret value, or a file that holds one and may change.
type Credential struct {
	Value []byte
	File  string
	// Origin tells the user where it comes from.
	Origin string
}

// Secrets finds an entry of a Kubernetes Secret.
type Secrets func(name, key string) Credential

// certificates are the PEM texts of one moment.
type certificates struct{ ca, clientCert, clientKey string }

func (c Credential) read() (string, error) {
	value := c.Value
	if c.File == "" && value == nil {
		return "", nil
	}
	if c.File != "" {
		var err error
		value, err = os.ReadFile(c.File)
		if os.IsNotExist(err) {
			return "", Errorf(ReasonSecretMissing, "%s is missing", c.Origin)
		}
		if err != nil {
			return "", Errorf(ReasonSecretMissing, "%s can't be read: %v", c.Origin, err)
		}
	}
	// To go on with no token would be to see an empty catalog.
	value = bytes.TrimSpace(value)
	if len(value) == 0 {
		return "", Errorf(ReasonSecretMissing, "%s is empty", c.Origin)
	}
	return string(value), nil
}

// MountedSecret finds an entry of a Secret where the controller mounts it.
func MountedSecret(name, key string) Credential {
	return Credential{
		File:   filepath.Join(os.Getenv(program.EnvSecrets), name, key),
		Origin: fmt.Sprintf("the entry %q of the Secret %q", key, name),
	}
}

// BearerToken is the ServiceAccount's token in a file, to log in with.
func BearerToken(file string) Credential {
	return Credential{File: file, Origin: "the ServiceAccount's token to log in with"}
}
