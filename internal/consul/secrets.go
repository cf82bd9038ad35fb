package consul

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// mask stands in for a secret within a longer text.
const mask = "xxxxx"

var (
	// secretStems only spare most keys the regular expressions.
	secretStems = []string{"pass", "pwd", "secret", "token", "cred", "key", "auth"}
	wordBreak   = regexp.MustCompile(`([a-z])([A-Z])|[^a-zA-Z]+`)
	// secretWord and harmlessEnd match a key's words, each with a space before and after it.
	secretWord = regexp.MustCompile(
		`(password|passwd|pwd|passphrase|secret|token|credential|( |db|user|admin|root)pass| creds| authorization|basic ?auth|` +
			`(api|access|secret|private|auth|signing|encrypt(ion)?|license|ssh|tls|ssl|master|client|app|account|shared|hmac|gossip) ?key)s? `)
	harmlessEnd = regexp.MustCompile(` (name|path|file|url|uri|endpoint|type|enabled|required|ttl|timeout|version|policy|length|port|protocol|rule) $`)
	// urlPassword takes all up to the last @, since people don't escape a password. portAndPath tells that from host:80/a@b.
	urlPassword = regexp.MustCompile(`(://[^:/\s\[]*:)(\S*)@`)
	portAndPath = regexp.MustCompile(`^[0-9]+[/?,]`)
	// dsnPassword is in the form of Go's MySQL driver, which has no scheme.
	dsnPassword = regexp.MustCompile(`^([^:/\s]+:)[^/\s]\S*(@(tcp|unix)\()`)
	// parameter is one in a URL's query or in a connection string.
	parameter = regexp.MustCompile(`([\w.-]+)=[^&;\s?]+`)
)

// Redactor takes secrets out of what Consul returns, before anything else sees it.
type Redactor struct {
	// Keep matches the keys that stay as they are.
	Keep []common.Glob
	// Tags stay too. They are those that the source selects by, which its spec shows anyway.
	Tags []string
}

func (r Redactor) instance(instance events.Instance) events.Instance {
	instance.Node = r.node(instance.Node)
	instance.Address = r.text(instance.Address)
	instance.Meta = r.meta(instance.Meta)
	for tag, tagged := range instance.TaggedAddresses {
		tagged.Address = r.text(tagged.Address)
		instance.TaggedAddresses[tag] = tagged
	}
	kept := instance.Tags[:0]
	for _, tag := range instance.Tags {
		redacted, stays := r.tag(tag)
		if stays {
			kept = append(kept, redacted)
		}
	}
	instance.Tags = sortedSet(kept)
	return instance
}

func (r Redactor) node(node events.Node) events.Node {
	node.Address = r.text(node.Address)
	node.Meta = r.meta(node.Meta)
	node.TaggedAddresses = r.meta(node.TaggedAddresses)
	return node
}

func (r Redactor) meta(meta map[string]string) map[string]string {
	maps.DeleteFunc(meta, func(key, _ string) bool { return r.isSecret(key) })
	for key, value := range meta {
		if !common.MatchesAny(r.Keep, key) {
			meta[key] = r.text(value)
		}
	}
	return nilIfEmpty(meta)
}

// tag reads key=value and key|value as Meta, as the sink does.
func (r Redactor) tag(tag string) (redacted string, stays bool) {
	if slices.ContainsFunc(r.Tags, func(selected string) bool { return strings.EqualFold(tag, strings.TrimSpace(selected)) }) {
		return tag, true
	}
	at := strings.IndexAny(tag, "=|")
	if at < 0 || strings.Contains(tag[:at], "://") {
		return r.text(tag), true
	}
	key := strings.TrimSpace(tag[:at])
	if common.MatchesAny(r.Keep, key) {
		return tag, true
	}
	return tag[:at+1] + r.text(tag[at+1:]), !r.isSecret(key)
}

// text masks the passwords of URLs, and the parameters that name a secret.
func (r Redactor) text(text string) string {
	if strings.Contains(text, "@") {
		text = urlPassword.ReplaceAllStringFunc(text, maskPassword)
		text = dsnPassword.ReplaceAllString(text, "${1}"+mask+"${2}")
	}
	if strings.Contains(text, "=") {
		text = parameter.ReplaceAllStringFunc(text, r.maskParameter)
	}
	return text
}

func maskPassword(match string) string {
	parts := urlPassword.FindStringSubmatch(match)
	user := parts[1]
	password := parts[2]
	if portAndPath.MatchString(password) { // A later URL in the same text may still have one.
		return user + urlPassword.ReplaceAllStringFunc(password+"@", maskPassword)
	}
	return user + mask + "@"
}

func (r Redactor) maskParameter(match string) string {
	key, value, _ := strings.Cut(match, "=")
	if r.isSecret(key) {
		return key + "=" + mask
	}
	return key + "=" + r.text(value)
}

// isSecret is true of db_password and apiKey, but not of tokenizer or token_ttl. Meta such as port-token names a port.
func (r Redactor) isSecret(key string) bool {
	lower := strings.ToLower(key)
	if !slices.ContainsFunc(secretStems, func(stem string) bool { return strings.Contains(lower, stem) }) || strings.HasPrefix(lower, "port-") {
		return false
	}
	words := " " + strings.Join(strings.Fields(strings.ToLower(wordBreak.ReplaceAllString(key, "$1 $2"))), " ") + " "
	return secretWord.MatchString(words) && !harmlessEnd.MatchString(words) && !common.MatchesAny(r.Keep, key)
}
