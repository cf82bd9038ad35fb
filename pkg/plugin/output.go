package plugin

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/cli-runtime/pkg/genericclioptions"

	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/terminal"
)

// outputFlag adds -o, with a choice of formats. The result is empty until one is chosen.
func outputFlag(cmd *cobra.Command, formats ...string) *string {
	chosen := new("")
	choice := strings.Join(formats, " or ")
	cmd.Flags().FuncP("output", "o", "Output `format`: "+choice, func(text string) error {
		*chosen = strings.ToLower(strings.TrimSpace(text))
		if !slices.Contains(formats, *chosen) {
			return fmt.Errorf("must be %s", choice)
		}
		return nil
	})
	mustHaveFlag(cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp)))
	return chosen
}

// kubectlOutput is -o and --template, as in kubectl.
type kubectlOutput struct{ flags *genericclioptions.PrintFlags }

func kubectlOutputFlags(cmd *cobra.Command) kubectlOutput {
	flags := genericclioptions.NewPrintFlags("")
	flags.AddFlags(cmd)
	return kubectlOutput{flags}
}

func (o kubectlOutput) chosen() bool {
	return o.flags.OutputFlagSpecified() || *o.flags.TemplatePrinterFlags.TemplateArgument != ""
}

// print refuses a bad format before it makes a request.
func (o kubectlOutput) print(w io.Writer, read func() (runtime.Object, error)) error {
	printer, err := o.flags.ToPrinter()
	if err != nil {
		return err
	}
	object, err := read()
	if err != nil {
		return err
	}
	return printer.PrintObj(object, w)
}

// printJSON prints one line.
func printJSON[T any](w io.Writer, value T) error {
	data, err := terminal.JSON(value)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s\n", data)
	return err
}

// printObjects prints what kubectl apply takes: YAML documents, or a JSON List.
func printObjects(w io.Writer, format string, objects []metav1.Object) error {
	items := make([]map[string]json.RawMessage, len(objects))
	for i, object := range objects {
		data, err := json.Marshal(object)
		if err != nil {
			return err
		}
		if err := json.Unmarshal(data, &items[i]); err != nil {
			return err
		}
		delete(items[i], "status")
	}
	var out bytes.Buffer
	if format == "json" {
		data, err := terminal.JSON(items)
		if err != nil {
			return err
		}
		if err := json.Indent(&out, fmt.Appendf(nil, `{"apiVersion":"v1","kind":"List","items":%s}`+"\n", data), "", "    "); err != nil {
			return err
		}
	} else {
		for _, item := range items {
			document, err := terminal.YAML(item)
			if err != nil {
				return err
			}
			fmt.Fprintf(&out, "---\n%s", document)
		}
	}
	_, err := out.WriteTo(w)
	return err
}
