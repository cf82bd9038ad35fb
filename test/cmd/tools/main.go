// Command tools installs the named tools, or all of them, and prints their paths.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"slices"

	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

func main() {
	log.SetFlags(0)
	wanted := tools.All
	if len(os.Args) > 1 {
		wanted = nil
	}
	for _, name := range os.Args[1:] {
		i := slices.IndexFunc(tools.All, func(t tools.Tool) bool { return t.Name == name })
		if i < 0 {
			log.Fatalf("there is no tool named %s", name)
		}
		wanted = append(wanted, tools.All[i])
	}
	for _, tool := range wanted {
		path, err := tool.Path(context.Background())
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(path)
	}
}
