package translate

import "k8s.io/apimachinery/pkg/util/sets"

// firstDynamicPort is where the ranges of Nomad, Docker and the kernel begin.
const firstDynamicPort = 20000

var (
	// highFixedPorts are the usual ones of CockroachDB, Redis Sentinel, MongoDB, RethinkDB, gRPC and ActiveMQ.
	highFixedPorts = sets.New(26257, 26379, 27017, 27018, 27019, 28015, 50051, 61613, 61616)

	// serverFirstPorts are where servers usually greet before the client has sent anything.
	serverFirstPorts = sets.New(
		21, 22, 23, 2222, // FTP, SSH and Telnet
		25, 465, 587, 2525, 110, 143, 119, // Mail and news
		3306, 3307, 6033, 6446, 6447, 33060, // MySQL and its proxies
		4222, 6222, 7422, // NATS
		5900, 61616, // VNC and ActiveMQ
	)

	// tlsPorts carry TLS far more often than not.
	tlsPorts = sets.New(443, 8443)

	udpPorts = sets.New(
		53, 8600, 69, 123, // DNS, TFTP and NTP
		161, 162, 514, 1812, 1813, // SNMP, syslog and RADIUS
		2055, 4739, 6343, // NetFlow, IPFIX and sFlow
		3478, 5060, // STUN and SIP
		5775, 6831, 6832, // Jaeger's agent
		8125, 9125, 12201, 25826, // StatsD, GELF and collectd
	)
	udpNames = sets.New("statsd", "dogstatsd", "statsite", "syslog", "rsyslog", "dns", "ntp", "snmp", "tftp")
)

// isSidecarPort tells the ports on which a sidecar listens itself.
func isSidecarPort(number int) bool { return 15000 <= number && number <= 15090 }
