package predict

import (
	"math"
	"path"
	"slices"
	"strings"
	"unicode"
)

// A name is a path taken apart, with a number for each part. For the path
// src/cart/PriceListTest.java these are:
//
//	folder     src/cart
//	kind       a test in .java
//	stem       pricelist, which PriceList.java and price_list.h have too
//	stemWords  price, list
//	words      src, cart, price, list, test
type name struct {
	folder, kind, stem int32
	stemWords, words   []int32
}

// A Vocabulary numbers the parts of paths. Its zero value is ready to use.
type Vocabulary struct {
	names   map[string]*name
	folders map[string]folder
	parts   map[part]int32
}

type folder struct {
	number int32
	words  []int32
	isTest bool
}

// A part is a text in one of its roles, so that the word "go" is not the stem "go".
type part struct {
	role role
	text string
}

type role int

const (
	asWord role = iota
	asFolder
	asStem
	asKind
	asTestKind
)

func (v *Vocabulary) number(role role, text string) int32 {
	number, known := v.parts[part{role, text}]
	if !known {
		number = int32(len(v.parts))
		v.parts[part{role, text}] = number
	}
	return number
}

func (v *Vocabulary) parse(file string) *name {
	if v.names == nil {
		*v = Vocabulary{names: map[string]*name{}, folders: map[string]folder{}, parts: map[part]int32{}}
	}
	if known := v.names[file]; known != nil {
		return known
	}
	dir, base := path.Split(file)
	extension := path.Ext(strings.TrimPrefix(base, "."))
	folder := v.folder(dir)
	n := &name{folder: folder.number, words: slices.Clip(folder.words)}
	isTest := folder.isTest
	var stem strings.Builder
	for _, word := range splitWords(strings.TrimSuffix(base, extension)) {
		number := v.number(asWord, word)
		n.words = appendOnce(n.words, number)
		if meansTest(word) {
			isTest = true
			continue
		}
		n.stemWords = appendOnce(n.stemWords, number)
		stem.WriteString(word)
	}
	n.stem = v.number(asStem, stem.String())
	n.kind = v.number(asKind, extension)
	if isTest {
		n.kind = v.number(asTestKind, extension)
	}
	v.names[file] = n
	return n
}

func (v *Vocabulary) folder(dir string) folder {
	f, known := v.folders[dir]
	if known {
		return f
	}
	f.number = v.number(asFolder, dir)
	for _, word := range splitWords(dir) {
		f.words = appendOnce(f.words, v.number(asWord, word))
		f.isTest = f.isTest || meansTest(word)
	}
	v.folders[dir] = f
	return f
}

func appendOnce(numbers []int32, number int32) []int32 {
	if slices.Contains(numbers, number) {
		return numbers
	}
	return append(numbers, number)
}

func meansTest(word string) bool {
	return word == "test" || word == "spec" || word == "unittest" || word == "testing"
}

// splitWords cuts a text at punctuation and at the humps of camel case. The
// words are in lower case and lack a plural's s.
func splitWords(text string) []string {
	const shortestPlural = 4
	var words []string
	start := 0
	cut := func(end int) {
		word := strings.ToLower(text[start:end])
		if len(word) >= shortestPlural {
			word = strings.TrimSuffix(word, "s")
		}
		if word != "" {
			words = append(words, word)
		}
	}
	inWord := false
	previous := rune(0)
	for i, r := range text {
		isLetter := unicode.IsLetter(r) || unicode.IsDigit(r)
		isHump := unicode.IsUpper(r) && unicode.IsLower(previous)
		if inWord && (!isLetter || isHump) {
			cut(i)
		}
		if !inWord || isHump {
			start = i
		}
		inWord = isLetter
		previous = r
	}
	if inWord {
		cut(len(text))
	}
	return words
}

// frequencies counts the names that have each part.
type frequencies struct {
	names  int
	counts []int32 // By the number of the part.
}

func (f *frequencies) count(n *name) {
	f.names++
	f.add(n.folder, n.kind, n.stem)
	f.add(n.words...)
}

func (f *frequencies) add(parts ...int32) {
	for _, part := range parts {
		if missing := int(part) + 1 - len(f.counts); missing > 0 {
			f.counts = append(f.counts, make([]int32, missing)...)
		}
		f.counts[part]++
	}
}

func (f *frequencies) of(part int32) float64 {
	if int(part) >= len(f.counts) {
		return 0
	}
	return float64(f.counts[part])
}

// rarity is a word's inverse document frequency.
func (f *frequencies) rarity(word int32) float64 {
	return math.Log(float64(f.names+2) / (f.of(word) + 1))
}

// A phrase is some words, weighted by their rarity.
type phrase struct {
	words    []int32
	rarities []float64
	total    float64
}

func (f *frequencies) phrase(words []int32) phrase {
	p := phrase{words: words, rarities: make([]float64, len(words))}
	for i, word := range words {
		p.rarities[i] = f.rarity(word)
		p.total += p.rarities[i]
	}
	return p
}

// likeness is the weighted Jaccard index of two phrases, from 0 to 1.
func (p phrase) likeness(other phrase) float64 {
	shared := 0.0
	for i, word := range p.words {
		if slices.Contains(other.words, word) {
			shared += p.rarities[i]
		}
	}
	if shared == 0 {
		return 0
	}
	return shared / (p.total + other.total - shared)
}

// greatestLikeness compares a phrase with each of some others.
func (p phrase) greatestLikeness(others []phrase) float64 {
	greatest := 0.0
	for _, other := range others {
		greatest = max(greatest, p.likeness(other))
	}
	return greatest
}
