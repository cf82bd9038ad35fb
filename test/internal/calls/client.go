package calls

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	testpb "google.golang.org/grpc/interop/grpc_testing"

	"github.com/eventingconsul/eventing-consul/test/internal/lan"
)

// Protocol is what a call speaks.
type Protocol string

const (
	// HTTP is HTTP/1.1.
	HTTP Protocol = "HTTP"
	// HTTPS is HTTP/1.1 in TLS.
	HTTPS Protocol = "HTTPS"
	GRPC  Protocol = "gRPC"
	// GRPCS is gRPC in TLS.
	GRPCS Protocol = "gRPCS"
	// ServerFirst is TCP in which the client waits for a greeting, as with MySQL or SMTP.
	ServerFirst Protocol = "ServerFirst"
	UDP         Protocol = "UDP"
)

// To gives a call from a machine to a host:port. Each call looks the host up, and makes a new connection.
func To(from *lan.Machine, protocol Protocol, address string) Func {
	return func(ctx context.Context) (string, error) {
		switch protocol {
		case HTTP:
			return Get(ctx, from, "http://"+address)
		case HTTPS:
			return Get(ctx, from, "https://"+address)
		case GRPC:
			return callGRPC(ctx, from, address, insecure.NewCredentials())
		case GRPCS:
			return callGRPC(ctx, from, address, credentials.NewTLS(clientTLS()))
		case ServerFirst:
			return readLine(ctx, from, "tcp", address, "")
		case UDP:
			return readLine(ctx, from, "udp", address, "who?\n")
		}
		return "", fmt.Errorf("there is no protocol %q", protocol)
	}
}

// BySRV is To for a client that takes the address and the port from a name's first SRV record.
func BySRV(from *lan.Machine, protocol Protocol, name string) Func {
	return func(ctx context.Context) (string, error) {
		records, err := from.LookupSRV(ctx, name)
		if err != nil {
			return "", err
		}
		address := net.JoinHostPort(strings.TrimSuffix(records[0].Target, "."), strconv.Itoa(int(records[0].Port)))
		return To(from, protocol, address)(ctx)
	}
}

// Get returns the body at a URL.
func Get(ctx context.Context, from *lan.Machine, url string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return "", err
	}
	transport := &http.Transport{DialContext: from.Dial, TLSClientConfig: clientTLS(), DisableKeepAlives: true}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return "", err
	}
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s: %s: %.200s", url, response.Status, body)
	}
	return string(body), nil
}

func callGRPC(ctx context.Context, from *lan.Machine, address string, security credentials.TransportCredentials) (string, error) {
	conn, err := grpc.NewClient("passthrough:///"+address,
		grpc.WithTransportCredentials(security),
		grpc.WithContextDialer(func(ctx context.Context, address string) (net.Conn, error) { return from.Dial(ctx, "tcp", address) }),
		grpc.WithDisableRetry())
	if err != nil {
		return "", err
	}
	defer conn.Close()
	response, err := testpb.NewTestServiceClient(conn).UnaryCall(ctx, &testpb.SimpleRequest{})
	return response.GetServerId(), err
}

func readLine(ctx context.Context, from *lan.Machine, network, address, question string) (string, error) {
	conn, err := from.Dial(ctx, network, address)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	if question != "" {
		if _, err := io.WriteString(conn, question); err != nil {
			return "", err
		}
	}
	line, err := bufio.NewReader(conn).ReadString('\n')
	if err != nil && ctx.Err() != nil {
		return "", fmt.Errorf("%s %s gave no answer: %w", network, address, ctx.Err())
	}
	if err != nil {
		return "", err
	}
	return strings.TrimSpace(line), nil
}

// clientTLS sends the dialled name, as any client does, and takes the certificate that all servers here share.
func clientTLS() *tls.Config {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(serverCA().Cert)
	return &tls.Config{
		InsecureSkipVerify: true, // VerifyConnection checks all but the name.
		VerifyConnection: func(state tls.ConnectionState) error {
			_, err := state.PeerCertificates[0].Verify(x509.VerifyOptions{Roots: roots})
			return err
		},
	}
}
