package node

import (
	"crypto/rand"
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"text/template"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/eventingconsul/eventing-consul/test/internal/certs"
	"github.com/eventingconsul/eventing-consul/test/internal/loopback"
)

// configDir is in the node's private /run, and so gone with the node.
const configDir = "/run/node"

//go:embed config
var configFiles embed.FS

// settings fill in the files under config.
type settings struct {
	Kubeconfig, Runtime, PauseImage        string
	Bridge, NodeIP, PodRange, ServiceRange string
}

func configPath(name string) string { return filepath.Join(configDir, name) }

func writeConfig(s settings) error {
	templates, err := template.ParseFS(configFiles, "config/*")
	if err != nil {
		return err
	}
	for _, t := range templates.Templates() {
		file, err := os.Create(configPath(t.Name()))
		if err != nil {
			return err
		}
		if err := errors.Join(t.Execute(file, s), file.Close()); err != nil {
			return err
		}
	}
	return nil
}

// writeCredentials makes one certificate and one administrator, which all of the node's programs share.
func writeCredentials(kubeconfig string, apiPort int) error {
	ca, token := certs.NewCA(), rand.Text()
	server := ca.Issue(nodeName, "127.0.0.1", nodeIP, apiServiceIP, "kubernetes.default.svc", "kubernetes.default.svc.cluster.local")
	for name, content := range map[string][]byte{
		"ca.crt":       ca.Cert,
		"node.crt":     server.Cert,
		"node.key":     server.Key,
		"accounts.key": ca.IssueRSA("accounts").Key,
		"tokens.csv":   fmt.Appendf(nil, "%s,admin,admin,system:masters\n", token),
	} {
		if err := os.WriteFile(configPath(name), content, 0o600); err != nil {
			return err
		}
	}
	return clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{nodeName: {Server: "https://" + loopback.Address(apiPort), CertificateAuthorityData: ca.Cert}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{nodeName: {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{nodeName: {Cluster: nodeName, AuthInfo: nodeName}},
		CurrentContext: nodeName,
	}, kubeconfig)
}
