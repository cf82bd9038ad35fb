package program

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"testing"
	"time"
)

const patience = time.Minute

// startServer serves on loopback, and reads each request's body before it answers.
func startServer(t *testing.T) (dial func(text string) net.Conn, reading <-chan struct{}) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	began := make(chan struct{}, 4*maxConnections)
	ctx, stop := context.WithCancel(t.Context())
	done := make(chan error)
	go func() {
		done <- serve(ctx, listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			began <- struct{}{}
			if _, err := io.Copy(io.Discard, r.Body); err != nil {
				http.Error(w, err.Error(), http.StatusBadRequest)
			}
		}))
	}()
	t.Cleanup(func() {
		stop()
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
	return func(text string) net.Conn {
		conn, err := net.Dial("tcp", listener.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { conn.Close() })
		send(t, conn, text)
		return conn
	}, began
}

func send(t *testing.T, conn net.Conn, text string) {
	t.Helper()
	_, err := io.WriteString(conn, text)
	if err := errors.Join(err, conn.SetDeadline(time.Now().Add(patience))); err != nil {
		t.Fatal(err)
	}
}

func wantOK(t *testing.T, conn net.Conn) {
	t.Helper()
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		t.Fatal(err)
	}
	if response.Body.Close(); response.StatusCode != http.StatusOK {
		t.Errorf("got %s", response.Status)
	}
}

const (
	slowHeaders = "POST / HTTP/1.1\r\nHost: test\r\n"
	slowBody    = slowHeaders + "Content-Length: 1\r\n\r\n"
)

func TestSlowClientsAreBoundedAndLockNobodyOut(t *testing.T) {
	t.Parallel()
	const excess = 50
	for name, text := range map[string]string{"headers": slowHeaders, "bodies": slowBody} {
		t.Run(name, func(t *testing.T) {
			dial, reading := startServer(t)
			var underWay net.Conn
			if text == slowHeaders {
				underWay = dial(slowBody)
				<-reading
			}
			var slow []net.Conn
			for range maxConnections + excess {
				if slow = append(slow, dial(text)); text == slowBody {
					<-reading
				}
			}
			wantOK(t, dial(slowBody+"x"))
			if underWay != nil {
				send(t, underWay, "x")
				wantOK(t, underWay)
			}
			// They were closed before that answer, and no timeout is needed for it.
			for i, conn := range slow[:excess] {
				if err := conn.SetReadDeadline(time.Now().Add(time.Second)); err != nil {
					t.Fatal(err)
				}
				if _, err := io.ReadAll(conn); errors.Is(err, os.ErrDeadlineExceeded) {
					t.Fatalf("connection %d of %d is still open", i, len(slow))
				}
			}
		})
	}
}

func TestHeadersMustComeInTime(t *testing.T) {
	t.Parallel()
	dial, reading := startServer(t)
	body := dial(slowBody)
	<-reading
	if _, err := io.ReadAll(dial(slowHeaders)); err != nil {
		t.Errorf("the connection wasn't closed: %v", err)
	}
	// An older request whose headers have come still has time for its body.
	send(t, body, "x")
	wantOK(t, body)
}
