package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// A Type is the kind of value that a key takes.
type Type int

// The types of a [Key].
const (
	Text      Type = iota // A string, or a date without quotes.
	Path                  // A string, which starts at the file's folder unless it is absolute or an address.
	Bool                  // True or false.
	Integer               // A whole number.
	Number                // A whole number or a fraction.
	Quantity              // A number, or a string with a unit such as "10%" or "5m".
	List                  // A list of strings, or one alone.
	CommaList             // A List in which commas also divide the items.
)

var wanted = map[Type]string{
	Text:      "text in quotes",
	Path:      "a path in quotes",
	Bool:      "true or false",
	Integer:   "a whole number",
	Number:    "a number",
	Quantity:  "a number, or text in quotes",
	List:      `a list of texts, such as ["a", "b"]`,
	CommaList: `a list of texts, such as ["a", "b"]`,
}

// values returns an entry's value as a command line would give it.
func (t Type) values(entry node) ([]string, error) {
	items, isList := entry.value.([]any)
	if !isList || t != List && t != CommaList {
		items = []any{entry.value}
	}
	values := []string{}
	for _, item := range items {
		if !t.accepts(item) {
			return nil, entry.place.Errorf("%s takes %s, not %s", entry.key, wanted[t], describe(item))
		}
		text := fmt.Sprint(item)
		switch t {
		case CommaList:
			for part := range strings.SplitSeq(text, ",") {
				values = append(values, strings.TrimSpace(part))
			}
		case Path:
			resolved, err := resolve(filepath.Dir(entry.place.File), text)
			if err != nil {
				return nil, entry.place.Errorf("%s: %w", entry.key, err)
			}
			values = append(values, resolved)
		default:
			values = append(values, text)
		}
	}
	return values, nil
}

func (t Type) accepts(value any) bool {
	switch value.(type) {
	case bool:
		return t == Bool
	case int64:
		return t == Integer || t == Number || t == Quantity
	case float64:
		return t == Number || t == Quantity
	case toml.LocalDate:
		return t == Text
	case string:
		return t != Bool && t != Integer && t != Number
	}
	return false
}

func describe(value any) string {
	switch value.(type) {
	case string:
		return fmt.Sprintf("the text %q", value)
	case int64:
		return fmt.Sprint("the number ", value)
	case float64:
		return "a number with a decimal point"
	case bool:
		return fmt.Sprint(value)
	case []any:
		return "a list"
	case map[string]any:
		return "a table"
	case toml.LocalDate:
		return "a date"
	}
	return "a time of day"
}

// resolve returns a path of a file in dir as it reads from the working folder.
func resolve(dir, path string) (string, error) {
	// No shell sees the file, so none expands the tilde.
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		home, err := os.UserHomeDir()
		return filepath.Join(home, rest), err
	}
	if path == "" || path == "-" || filepath.IsAbs(path) || strings.Contains(path, "://") || dir == "." {
		return path, nil
	}
	// Join takes "link/.." for the folder that holds the link, which it need not be.
	if target, err := filepath.EvalSymlinks(dir); err == nil {
		dir = target
	}
	return filepath.Join(dir, path), nil
}
