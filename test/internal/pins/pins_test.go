package pins

import "testing"

func TestOnlyAdditionsPass(t *testing.T) {
	pinned := parse("# kind\nport\tinteger\tdefault=80\t!minimum=1\t!maximum=99\nname\tstring\n")
	const name, port = "name\tstring\n", "port\tinteger\tdefault=80\n"
	for today, passes := range map[string]bool{
		pinned.String(): true,
		name + port + "new\tstring\t!required=x\n":                     true,
		name + "port\tinteger\tdefault=80\t!minimum=0\t!maximum=100\n": true,
		port + "name\tstring\tcomparable\n":                            true,
		port:                                                           false,
		port + "name\tinteger\n":                                       false,
		port + "name\tstring\tdefault=a\n":                             false,
		port + "name\tstring\t!maxLength=9\n":                          false,
		name + "port\tinteger\n":                                       false,
		name + "port\tinteger\tdefault=81\n":                           false,
		name + "port\tinteger\tdefault=80\t!minimum=2\n":               false,
		name + "port\tinteger\tdefault=80\t!maximum=98\n":              false,
	} {
		if err := parse("# kind\n" + today).Keeps(pinned); (err == nil) != passes {
			t.Errorf("%q: got %v, want it to pass: %t", today, err, passes)
		}
	}
}
