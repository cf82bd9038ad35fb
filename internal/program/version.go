package program

import (
	"flag"
	"fmt"
	"os"
	"runtime/debug"
)

// release is set by the linker in a release build.
var release string

// Version gives the release, or else the module version that the Go tool recorded.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && release == "" {
		return info.Main.Version
	}
	return release
}

// AddFlags adds --version to the program's flags, and has --help start with a description of the program.
func AddFlags(description string) {
	flag.Usage = func() {
		fmt.Fprintf(flag.CommandLine.Output(), "%s\n\nFlags:\n", description)
		flag.PrintDefaults()
	}
	flag.BoolFunc("version", "print the version and exit", func(string) error {
		fmt.Println(Version())
		os.Exit(0)
		return nil
	})
}
