// Package terminal prints text that others wrote, so that it can't move the cursor, forge a line or reorder one.
package terminal

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode/utf16"

	"sigs.k8s.io/yaml"
)

// Inert spells out every character that isn't printable, as Go would.
func Inert(text string) string {
	return escape(text, func(r rune) string { return strings.Trim(strconv.QuoteRune(r), "'") })
}

func escape(text string, spell func(rune) string) string {
	var out strings.Builder
	for _, r := range text {
		if strconv.IsPrint(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(spell(r))
		}
	}
	return out.String()
}

// Linef prints exactly one line.
func Linef(w io.Writer, format string, args ...any) {
	fmt.Fprintln(w, Inert(fmt.Sprintf(format, args...)))
}

// Table is rows of cells.
type Table [][]string

// Add appends a row.
func (t *Table) Add(cells ...string) { *t = append(*t, cells) }

// Print aligns the rows. It prints the header only where there are rows.
func (t Table) Print(w io.Writer, header ...string) {
	if len(t) > 0 && len(header) > 0 {
		t = append(Table{header}, t...)
	}
	var aligned bytes.Buffer
	columns := tabwriter.NewWriter(&aligned, 0, 0, 3, ' ', 0)
	for _, row := range t {
		for _, cell := range row {
			fmt.Fprint(columns, Inert(cell), "\t")
		}
		fmt.Fprintln(columns)
	}
	if err := columns.Flush(); err != nil {
		panic(err) // A buffer takes everything.
	}
	for line := range strings.Lines(aligned.String()) {
		fmt.Fprintln(w, strings.TrimRight(line, " \n"))
	}
}

// Section prints the table under a title, unless it is empty.
func (t Table) Section(w io.Writer, title string, header ...string) {
	if len(t) > 0 {
		fmt.Fprintf(w, "\n%s:\n", title)
		t.Print(w, header...)
	}
}

// JSON encodes a value as one line. Unlike encoding/json alone, it also escapes what isn't printable above ASCII.
func JSON[T any](value T) ([]byte, error) {
	data, err := json.Marshal(value)
	return []byte(escape(string(data), func(r rune) (spelt string) {
		for _, unit := range utf16.AppendRune(nil, r) {
			spelt += fmt.Sprintf(`\u%04x`, unit)
		}
		return spelt
	})), err
}

// YAML encodes a value as one document. One with unprintable characters is written in flow style,
// where every string is quoted and so can have escapes.
func YAML[T any](value T) ([]byte, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	if flow := escape(string(data), func(r rune) string { return fmt.Sprintf(`\U%08x`, r) }); flow != string(data) {
		return []byte(flow + "\n"), nil
	}
	return yaml.JSONToYAML(data)
}
