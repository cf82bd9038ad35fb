// Command tools installs the named tools, or all of them, and prints their paths.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"slices"

	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

func main() {
	log.SetFlags(0)
	onlyStack := flag.Bool("stack", false, "install what the local stack and the demo need, in place of all")
	onlyMesh := flag.Bool("mesh", false, "install what the mesh tests need beyond the stack, in place of all")
	flag.Parse()
	var wanted []tools.Tool
	switch {
	case *onlyStack:
		wanted = tools.Stack
	case *onlyMesh:
		wanted = tools.Mesh
	case flag.NArg() == 0:
		wanted = tools.All
	}
	known := slices.Concat(tools.All, tools.Mesh)
	for _, name := range flag.Args() {
		i := slices.IndexFunc(known, func(t tools.Tool) bool { return t.Name == name })
		if i < 0 {
			log.Fatalf("there is no tool named %s", name)
		}
		wanted = append(wanted, known[i])
	}
	for _, tool := range wanted {
		path, err := tool.Path(context.Background())
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(path)
	}
}
