// Package version tells which release a program is.
package version

import (
	"flag"
	"fmt"
	"os"
	"runtime/debug"
)

// release is set by the linker in a release build.
var release string

// String gives the release, or else the module version that the Go tool recorded.
func String() string {
	if info, ok := debug.ReadBuildInfo(); ok && release == "" {
		return info.Main.Version
	}
	return release
}

// AddFlag adds --version to the program's flags.
func AddFlag() {
	flag.BoolFunc("version", "print the version and exit", func(string) error {
		fmt.Println(String())
		os.Exit(0)
		return nil
	})
}
