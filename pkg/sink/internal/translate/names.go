package translate

import (
	"cmp"
	"crypto/sha256"
	"encoding/base32"
	"encoding/binary"
	"strings"

	"github.com/eventingconsul/eventing-consul/internal/consulname"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// Objects and hosts are stored under these names, so the rules in this file must not change.

var lowerBase32 = base32.NewEncoding("abcdefghijklmnopqrstuvwxyz234567").WithPadding(base32.NoPadding)

// hash gives 60 bits that depend on each field and on where it ends.
func hash(fields ...string) string {
	joined := make([]byte, 0, 256)
	for _, field := range fields {
		joined = append(binary.AppendUvarint(joined, uint64(len(field))), field...)
	}
	sum := sha256.Sum256(joined)
	return lowerBase32.EncodeToString(sum[:8])[:12]
}

// objectName gives a DNS label that is readable by its text and unique by its identity.
func objectName(text string, identity ...string) string {
	slug := strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !isAlphanumeric(r) }), "-")
	slug = strings.TrimRight(slug[:min(len(slug), 48)], "-")
	return cmp.Or(slug, "x") + "-" + hash(identity...)
}

// dnsLabel gives the text in lower case, rewritten with a hash where that is no DNS label.
func dnsLabel(text string) string {
	text = strings.ToLower(text)
	if isDNSLabel(text) {
		return text
	}
	return objectName(text, text)
}

// labelValue gives the text itself, or a rewriting with a hash where that is no label value.
func labelValue(text string) string {
	if isLabelValue(text) {
		return text
	}
	return objectName(text, text)
}

func isAlphanumeric(r rune) bool { return 'a' <= r && r <= 'z' || '0' <= r && r <= '9' }

func isDNSLabel(text string) bool {
	return text != "" && len(text) <= 63 && text[0] != '-' && text[len(text)-1] != '-' &&
		!strings.ContainsFunc(text, func(r rune) bool { return r != '-' && !isAlphanumeric(r) })
}

// isHost follows istiod, which refuses a last label that is a number.
func isHost(text string) bool {
	for label := range strings.SplitSeq(text, ".") {
		if !isDNSLabel(label) {
			return false
		}
	}
	return len(text) <= 253 && strings.Trim(text[strings.LastIndex(text, ".")+1:], "0123456789") != ""
}

// fold and upper forgive the letter case and spaces that people type.
func fold[T ~string](text T) string  { return strings.ToLower(strings.TrimSpace(string(text))) }
func upper[T ~string](text T) string { return strings.ToUpper(strings.TrimSpace(string(text))) }

// domainOf gives the suffix of a source's own hosts, as Consul's DNS spells it.
func domainOf(origin events.Origin, suffix string) string {
	place := dnsLabel(clusterOf(origin))
	kind := ".dc"
	if origin.Peer != "" {
		place += ".peer"
		kind = ""
	}
	namespace := cmp.Or(origin.Namespace, "default")
	partition := cmp.Or(origin.Partition, "default")
	if namespace != "default" || partition != "default" {
		place = dnsLabel(namespace) + ".ns." + dnsLabel(partition) + ".ap." + place + kind
	}
	if domain, ok := consulname.DomainOf(suffix); ok {
		return "service." + place + "." + domain
	}
	return place + "." + suffix
}

// clusterOf names where a source's instances run. Those of a peer are not in the datacenter that imports them.
func clusterOf(origin events.Origin) string { return cmp.Or(origin.Peer, origin.Datacenter) }

func queryDomain(ofServices string) string {
	return "query." + strings.TrimPrefix(ofServices, "service.")
}
