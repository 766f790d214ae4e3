package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A node is a value of the document, with the place of its key.
type node struct {
	key   string
	value any
	place Place
	lines *lineTree
}

// decode returns the document's top table.
func decode(name string, data []byte) (node, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return node{}, fmt.Errorf("%s: %w", name, err)
	}
	top := map[string]any{}
	if err := toml.Unmarshal(text, &top); err != nil {
		return node{}, explainSyntax(name, err)
	}
	return node{value: top, place: Place{name, 1}, lines: findLines(text)}, nil
}

func explainSyntax(name string, err error) error {
	syntax, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return fmt.Errorf("%s: %w", name, err)
	}
	line, _ := syntax.Position()
	cause := strings.TrimPrefix(syntax.Error(), "toml: ")
	if strings.Contains(cause, "escape") {
		cause += "; put text with backslashes in single quotes"
	}
	return Place{name, line}.Errorf("this is not valid TOML: %s", cause)
}

func (n node) child(key string, value any) node {
	lines := n.lines.at(key, n.place.Line)
	return node{key: key, value: value, place: Place{n.place.File, lines.line}, lines: lines}
}

// entries returns what a table holds, in the order of the file.
func (n node) entries() []node {
	table, _ := n.value.(map[string]any)
	var entries []node
	for key, value := range table {
		entries = append(entries, n.child(key, value))
	}
	slices.SortFunc(entries, func(a, b node) int {
		return cmp.Or(cmp.Compare(a.place.Line, b.place.Line), cmp.Compare(a.key, b.key))
	})
	return entries
}

// tables returns the items of an array, and reports whether it is one of tables alone.
func (n node) tables() ([]node, bool) {
	items, isArray := n.value.([]any)
	var tables []node
	for i, item := range items {
		if _, ok := item.(map[string]any); !ok {
			return nil, false
		}
		tables = append(tables, n.child(fmt.Sprint(i), item))
	}
	return tables, isArray
}

// isTable reports whether the node is a table or an array of them.
func (n node) isTable() bool {
	_, isTable := n.value.(map[string]any)
	tables, _ := n.tables()
	return isTable || len(tables) > 0
}

// A lineTree has the shape of a document, and holds the line on which each key
// first appears. The items of an array are under the keys "0", "1" and so on.
// The decoder gives values without their lines, so these come from a second pass.
type lineTree struct {
	line     int
	children map[string]*lineTree
	lastItem *lineTree // Of an array of tables.
}

// at returns the child at key, which it adds with the given line if it is new.
func (t *lineTree) at(key string, line int) *lineTree {
	if t.children == nil {
		t.children = map[string]*lineTree{}
	}
	if t.children[key] == nil {
		t.children[key] = &lineTree{line: line}
	}
	return t.children[key]
}

func (t *lineTree) addItem(line int) *lineTree {
	t.lastItem = t.at(fmt.Sprint(len(t.children)), line)
	return t.lastItem
}

// findLines takes a document that is known to be valid.
func findLines(text []byte) *lineTree {
	finder := lineFinder{text: string(text), line: 1}
	var parser unstable.Parser
	parser.Reset(text)
	root := new(lineTree)
	table := root
	for parser.NextExpression() {
		switch expression := parser.Expression(); expression.Kind {
		case unstable.Table:
			table = finder.follow(root, expression)
		case unstable.ArrayTable:
			array := finder.follow(root, expression)
			table = array.addItem(finder.line)
		case unstable.KeyValue:
			finder.addValue(finder.follow(table, expression), expression.Value())
		}
	}
	return root
}

// A lineFinder visits the keys of a document in order, and counts lines as it goes.
type lineFinder struct {
	text         string
	offset, line int
}

func (f *lineFinder) advanceTo(n *unstable.Node) {
	offset := max(f.offset, int(n.Raw.Offset))
	f.line += strings.Count(f.text[f.offset:offset], "\n")
	f.offset = offset
}

// follow descends from a table along the dotted key of an expression.
func (f *lineFinder) follow(tree *lineTree, expression *unstable.Node) *lineTree {
	for key := expression.Key(); key.Next(); {
		f.advanceTo(key.Node())
		tree = cmp.Or(tree.lastItem, tree).at(string(key.Node().Data), f.line)
	}
	return tree
}

// addValue finds the keys of the inline tables in a value.
func (f *lineFinder) addValue(tree *lineTree, value *unstable.Node) {
	for children := value.Children(); children.Next(); {
		child := children.Node()
		if child.Kind == unstable.KeyValue {
			f.addValue(f.follow(tree, child), child.Value())
		} else {
			f.advanceTo(child)
			f.addValue(tree.addItem(f.line), child)
		}
	}
}
