package consul

import (
	"reflect"
	"testing"

	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

func TestWhichKeysNameASecret(t *testing.T) {
	for _, key := range []string{
		"db_password", "DB-PASSWORD", "dbpassword", "password2", "password_prod", "api-token", "accessToken", "APIToken", "client_secret", "apikey",
		"API_KEY", "aws_secret_access_key", "privateKey", "db_pass", "dbpass", "ssh_key", "master_key", "authorization_header", "pwd", "credentials", "Authorization", "traefik.http.middlewares.a.basicauth.users",
	} {
		if !(Redactor{}).isSecret(key) {
			t.Errorf("%s is sent", key)
		}
	}
	for _, key := range []string{
		"version", "secure", "tokenizer", "secretary", "bypass", "passthrough", "key", "public_key", "partition-key", "auth", "author",
		"token_ttl", "secret_name", "password_file", "port-token", "traefik.http.routers.token.rule",
	} {
		if (Redactor{}).isSecret(key) {
			t.Errorf("%s is left out", key)
		}
	}
}

func TestSecretsWithinText(t *testing.T) {
	for text, want := range map[string]string{
		"postgres://app:hunter2@db:5432/shop":         "postgres://app:xxxxx@db:5432/shop",
		"redis://:hunter2@cache":                      "redis://:xxxxx@cache",
		"amqp://app:p@ss/w:rd@mq/host":                "amqp://app:xxxxx@mq/host",
		"smtp://me@example.test:hunter2@mail:587":     "smtp://me@example.test:xxxxx@mail:587",
		"postgres://app:2024#x@db":                    "postgres://app:xxxxx@db",
		"app:hunter2@tcp(db:3306)/shop":               "app:xxxxx@tcp(db:3306)/shop",
		"amqp://app:1234@mq":                          "amqp://app:xxxxx@mq",
		"http://a:80/,http://app:hunter2@b":           "http://a:80/,http://app:xxxxx@b",
		"jdbc:mysql://db/shop?user=a&password=h2&x=1": "jdbc:mysql://db/shop?user=a&password=xxxxx&x=1",
		"Server=db;Password=hunter2;Pooling=true":     "Server=db;Password=xxxxx;Pooling=true",
		"url=https://hooks.test/a?token=hunter2":      "url=https://hooks.test/a?token=xxxxx",
		"http://web:8080/@me?mail=a@b":                "http://web:8080/@me?mail=a@b",
		"http://[2001:db8::1]:80/@me":                 "http://[2001:db8::1]:80/@me",
		"ssh://git@host:22/repo":                      "ssh://git@host:22/repo",
		"team@example.test":                           "team@example.test",
	} {
		if got := (Redactor{}).text(text); got != want {
			t.Errorf("%s becomes %s, want %s", text, got, want)
		}
	}
}

func TestAnInstanceKeepsAllButItsSecrets(t *testing.T) {
	const url, masked = "grpc://a:hunter2@db:1", "grpc://a:xxxxx@db:1"
	got := Redactor{Keep: []common.Glob{"ring-*"}, Tags: []string{" Token=Blue"}}.instance(events.Instance{
		Address: url, TaggedAddresses: map[string]events.Address{"grpc": {Address: url}},
		Tags: []string{"api-token=hunter2", "secret|hunter2", "db=" + url, url + "?a=b", "ring-token=7", "token", "token=blue", "v=1"},
		Meta: map[string]string{"db_password": "hunter2", "db": url, "ring-token": "7", "v": "1"},
		Node: events.Node{Meta: map[string]string{"root_password": "hunter2"}},
	})
	want := events.Instance{
		Address: masked, TaggedAddresses: map[string]events.Address{"grpc": {Address: masked}},
		Tags: []string{"db=" + masked, masked + "?a=b", "ring-token=7", "token", "token=blue", "v=1"},
		Meta: map[string]string{"db": masked, "ring-token": "7", "v": "1"},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}
