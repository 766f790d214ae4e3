// Package review holds the rules that tell a hidden dependency from noise. The
// preset "review" applies them while it counts, and [Findings] applies them to
// a history that was counted under any rules.
package review

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"tandem/formats/gitlog"
)

// The limits of a review.
const (
	// Days is how far back it looks.
	Days = 730
	// MaxFiles is the most files that a commit may have, counting those that are noise.
	MaxFiles = 30
	// MinShared is the least number of changesets that hold both files of a pair.
	MinShared = 5
	// MinConfidence is the least percentage of one file's changesets that hold the other.
	MinConfidence = 50
)

// NoiseInWords names the files that [Noise] matches, as the subject of a sentence.
const NoiseInWords = "Tests, docs, changelogs, lists of dependencies, and generated or vendored files"

// Noise returns patterns, as for --exclude, of the files that are expected to
// change along with others.
func Noise() []string {
	return slices.Concat(
		// Lock files.
		[]string{"*.lock", "*-lock.*", "*.lock.json", "*.lockfile", "go.sum", "go.work.sum", "Package.resolved"},
		// Lists of dependencies, which releases and bots change all at once.
		[]string{"package.json", "go.mod", "Cargo.toml", "pom.xml", "composer.json", "*.gemspec"},
		// Changelogs. In lower case, these may be the names of source files.
		[]string{"CHANGELOG*", "ChangeLog*", "CHANGES*", "RELEASE*", "NEWS*", "HISTORY*", "RelNotes", "changelog", ".changeset/"},
		// Vendored code.
		anyCase("vendor/", "third_party/", "third-party/", "thirdparty/", "node_modules/"),
		// Generated code.
		anyCase("generated/", "__generated__/", "*[._-]generated.*", "*.designer.cs"),
		[]string{"zz_generated*", "*.gen.*", "*.g.cs", "*.g.dart", "*.pb.*", "*_pb2.py", "*_pb2_grpc.py", "*.min.*"},
		// Docs.
		anyCase("doc/", "docs/", "documentation/", "*.md"),
		[]string{"*.mdx", "*.rst", "*.adoc", "man/", "*.[1358]"},
		// Tests, and their data.
		anyCase("test/", "tests/", "*[._-]test/", "*[._-]tests/", "testing/", "testsuite/", "testdata/", "fixtures/", "e2e/"),
		anyCase("test_*", "*[._-]test.*", "*[._-]tests.*", "*[._-]unittest.*", "tests.*"),
		// Without a separator, only a capital tells CartTest from latest.
		[]string{"*Test/", "*Tests/", "*Test.*", "*Tests.*", "*IT.java", "Test[A-Z]*.java"},
		[]string{"__tests__/", "__mocks__/", "__snapshots__/", "*.snap", "conftest.py", "*_SUITE.erl", "/t/"},
		// Only some languages call their tests specs.
		[]string{"**/spec/**/*.rb", "*_spec.rb", "*_spec.lua", "*_spec.cr", "*[._-]spec.[jt]s", "*[._-]spec.[jt]sx", "*.spec.[cm][jt]s"},
		[]string{"*Spec.scala", "*Spec.groovy", "*Spec.hs"},
	)
}

// anyCase returns patterns that match their letters in either case.
func anyCase(patterns ...string) []string {
	for i, pattern := range patterns {
		var either strings.Builder
		for _, r := range pattern {
			if unicode.IsLower(r) {
				fmt.Fprintf(&either, "[%c%c]", unicode.ToUpper(r), r)
			} else {
				either.WriteRune(r)
			}
		}
		patterns[i] = either.String()
	}
	return patterns
}

// Apart returns a test of whether two files lie far enough apart for their
// coupling to be news. It takes each file's name and how often it changed.
//
// Files in different folders do. In a flat project, where one folder has most
// of the changes, folders say little. There two files of that folder do as
// well, unless their names share a stem, as cart.c and cart.h do.
func Apart(names []string, commits []int32) func(a, b int32) bool {
	folders := make([]string, len(names))
	stems := make([]string, len(names))
	changes := map[string]int{}
	total := 0
	for i, name := range names {
		folder, base := path.Split(gitlog.FromPrintable(name))
		folders[i] = folder
		stems[i], _, _ = strings.Cut(strings.ToLower(strings.TrimPrefix(base, ".")), ".")
		changes[folder] += int(commits[i])
		total += int(commits[i])
	}
	inFlatFolder := make([]bool, len(names))
	for i, folder := range folders {
		// A folder such as .github/workflows may be the busiest, but holds no source.
		inFlatFolder[i] = 2*changes[folder] > total && !strings.HasPrefix(folder, ".")
	}
	return func(a, b int32) bool {
		return folders[a] != folders[b] || inFlatFolder[a] && stems[a] != stems[b]
	}
}
