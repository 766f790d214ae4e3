package pipeline_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"tandem/formats/manifest"
	"tandem/pipeline"
	"tandem/scripts/testkit"
)

// TestMain fixes the seed. Try others with -rapid.seed and -rapid.checks.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
	_ = flag.Set("rapid.checks", "50")
	os.Exit(m.Run())
}

// sometimes returns one of the values in about a third of the draws, and otherwise the zero value.
func sometimes[T any](t *rapid.T, name string, values ...T) (value T) {
	if rapid.IntRange(0, 3).Draw(t, name+"?") == 3 {
		return rapid.SampledFrom(values).Draw(t, name)
	}
	return value
}

func drawModel(t *rapid.T) *model {
	m := &model{Options: pipeline.Defaults()}
	patterns := [][]string{{"*.md"}, {"deep/", "/a.go"}, {"src", "?.go"}}
	m.Merges = rapid.SampledFrom([]string{"auto", "all", "none"}).Draw(t, "merges")
	m.Date = rapid.SampledFrom([]string{"auto", "author", "committer"}).Draw(t, "date")
	m.Since = sometimes(t, "since", "2024-01-15", "2024-03-01")
	m.AsOf = sometimes(t, "as-of", "2024-03-20", "2024-04-09")
	m.ExcludeAuthor = sometimes(t, "exclude-author", []string{"^Bo <"}, []string{"Again", "(?i)^bo"})
	m.NoBots = sometimes(t, "no-bots", true)
	m.NoFollow = sometimes(t, "no-follow", true)
	m.Include = sometimes(t, "include", patterns...)
	m.Exclude = sometimes(t, "exclude", patterns...)
	m.listed = sometimes(t, "files", oddPaths[:12], oddPaths[3:15])
	m.MaxFiles = rapid.SampledFrom([]int{100, 0, 3, 6}).Draw(t, "max-files")
	m.NoMoves = sometimes(t, "no-moves", true)
	m.ExcludeMessage = sometimes(t, "exclude-message", []string{"^Fi"}, []string{"Then", "Work"})
	m.Details = sometimes(t, "details", true)
	m.Changeset = rapid.SampledFrom([]string{"commit", "merge", "author-day", "ticket"}).Draw(t, "changeset")
	if m.Changeset == "ticket" {
		m.Ticket = rapid.SampledFrom([]string{`T-\d`, `(?m)^T-\d`}).Draw(t, "ticket")
	}
	if m.JoinsRepositories() {
		m.Combine = sometimes(t, "combine", "all/of them")
	}
	m.groups = sometimes(t, "groups", true)
	if !m.groups {
		m.GroupDepth = sometimes(t, "group-depth", 1, 2)
	}
	m.Period = rapid.SampledFrom([][]string{{"all"}, {"month", "all"}, {"30d", "year", "1d"}, {"quarter", "90d"}}).Draw(t, "period")
	if m.AsOf == "" && slices.ContainsFunc(m.Period, func(p string) bool { return strings.HasSuffix(p, "d") }) {
		m.AsOf = lastDay.Format(time.DateOnly)
	}
	m.MinShared = sometimes(t, "min-shared", 2)
	m.MinCommits = sometimes(t, "min-commits", 2, 3)
	m.MinMean = sometimes(t, "min-mean", 2.0)
	m.MinDegree = sometimes(t, "min-degree", 40.0, 50)
	m.MinConfidence = sometimes(t, "min-confidence", 50.0, 100)
	m.CrossFolder = sometimes(t, "cross-folder", true)
	m.Measures = rapid.Bool().Draw(t, "measures")
	m.RankBy = sometimes(t, "rank-by", "confidence", "degree")
	m.Top = rapid.SampledFrom([]int{0, 1, 4, 10000}).Draw(t, "top")
	m.Compression = rapid.SampledFrom([]string{"snappy", "zstd"}).Draw(t, "compression")
	m.Workers = rapid.IntRange(1, 3).Draw(t, "workers")
	return m
}

// check runs the pipeline on the dumps, and compares every output with the model's of the histories.
func (m *model) check(t *rapid.T, dir string, dumps map[string]string, heads map[string]*commit) {
	dir, err := os.MkdirTemp(dir, "")
	must(t, err)
	defer os.RemoveAll(dir)
	write := func(name, content string) string {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666))
		return filepath.Join(dir, name)
	}
	opts := m.Options
	opts.Out = filepath.Join(dir, "out")
	if m.groups {
		opts.Groups = write("groups", groupsFile)
	}
	if m.listed != nil {
		var list strings.Builder
		for _, path := range m.listed {
			fmt.Fprintln(&list, quote(path))
		}
		opts.Files = write("files", list.String())
	}
	var inputs []string
	for name, dump := range dumps {
		inputs = append(inputs, write(name+".log", dump))
	}
	results, err := pipeline.Run(context.Background(), inputs, opts)
	must(t, err)
	for _, result := range results {
		own := heads
		if m.Combine == "" {
			own = map[string]*commit{result.Repo: heads[result.Repo]}
		}
		want := m.tables(result.Repo, own)
		if diff := cmp.Diff(want, readTables(t, opts.Out, result.Repo), cmpopts.EquateEmpty(), cmpopts.EquateApprox(1e-9, 0)); diff != "" {
			t.Fatalf("%s (-want +got):\n%s\n%s", result.Repo, diff, dumps)
		}
		for _, period := range result.Manifest.Periods {
			name := strings.Replace("pairs_"+period.Name+".tsv", "_all", "", 1)
			text, err := os.ReadFile(filepath.Join(opts.Out, manifest.TextPath(manifest.Key(result.Repo), name)))
			must(t, err)
			if diff := cmp.Diff(m.ranked(want.Pairs, period.Name), parseTSV(t, strings.NewReader(string(text)))); diff != "" {
				t.Fatalf("%s (-want +got):\n%s", name, diff)
			}
		}
		checkWhy(t, opts.Out, result.Repo, want.Pairs[:min(1, len(want.Pairs))])
		counts := result.Manifest.Counts
		for _, rule := range counts.LeftOut.Rules() {
			counts.Counted += *rule.Commits
		}
		if counts.Counted != counts.Commits || counts.Pairs != int64(len(want.Pairs)) {
			t.Fatalf("the manifest does not add up: %+v", result.Manifest.Counts)
		}
	}
}

func TestEveryOptionAgainstTheModel(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		heads := map[string]*commit{"one": drawHistory(t), "two": drawHistory(t)}
		for range 5 {
			drawModel(t).check(t, dir, map[string]string{"one": dumpOf(heads["one"]), "two": dumpOf(heads["two"])}, heads)
		}
	})
}

// importHistory commits a history to a real repository.
func importHistory(t *testing.T, repo *testkit.Repo, head *commit) {
	var stream strings.Builder
	order := ancestry(head)
	for i, c := range order {
		fmt.Fprintf(&stream, "reset refs/heads/main\ncommit refs/heads/main\nmark :%d\nauthor %s %d %s\ncommitter C <c> %d +0000\ndata %d\n%s\n",
			i+1, c.author, c.authored.Unix(), c.authored.Format("-0700"), c.committed.Unix(), len(c.message), c.message)
		for k, parent := range c.parents {
			fmt.Fprintf(&stream, "%s :%d\n", []string{"from", "merge"}[k], slices.Index(order, parent)+1)
		}
		stream.WriteString("deleteall\n")
		for path, content := range c.tree {
			fmt.Fprintf(&stream, "M 644 inline %s\ndata %d\n%s\n", quote(path), len(content), content)
		}
	}
	cmd := repo.Command("fast-import", "--quiet", "--force")
	cmd.Stdin = strings.NewReader(stream.String())
	testkit.Output(t, cmd)
}

// historyOf reads a repository's commits and trees with git's plumbing.
func historyOf(repo *testkit.Repo) *commit {
	byID := map[string]*commit{}
	var c *commit
	for record := range strings.SplitSeq(repo.Git("rev-list", "--topo-order", "--reverse", "--header", "main"), "\x00") {
		header, message, ok := strings.Cut(record, "\n\n")
		if !ok {
			break
		}
		c = &commit{id: header[:40], message: message, tree: map[string]string{}}
		for line := range strings.Lines(header) {
			switch name, value, _ := strings.Cut(strings.TrimSpace(line), " "); name {
			case "parent":
				c.parents = append(c.parents, byID[value])
			case "author":
				var unix int64
				_, _ = fmt.Sscan(value[strings.Index(value, ">")+1:], &unix)
				c.authored = time.Unix(unix, 0)
			}
		}
		for entry := range strings.SplitSeq(repo.Git("ls-tree", "-rz", c.id), "\x00") {
			if blob, path, ok := strings.Cut(entry, "\t"); ok {
				c.tree[path] = blob
			}
		}
		byID[c.id] = c
	}
	return c
}

func TestRealGitAgainstTheModel(t *testing.T) {
	const oneLine = "%H %P|%ai|%an"
	styles := []struct {
		args    string
		follows bool
	}{
		{"--name-status --parents --pretty=fuller --date=raw", true},
		{"--name-status --parents -z --reverse", true},
		{"--raw --numstat --pretty=raw --topo-order", true},
		{"--raw -z --numstat --parents --abbrev-commit --color --decorate", true},
		{"--name-status --pretty=format:" + oneLine, true},
		{"--name-status -z --format=" + oneLine, true},
		{"--name-only", false},
		{"--name-only -z --date=iso-strict", false},
		{"--name-only --format=" + oneLine, false},
		{"--name-only -z --pretty=format:" + oneLine, false},
		{"--numstat --date=rfc --summary", false},
		{"--numstat -z --date=unix", false},
	}
	dir := t.TempDir()
	repo := testkit.NewRepo(t, filepath.Join(dir, "repo"))
	rapid.Check(t, func(rt *rapid.T) {
		importHistory(t, repo, drawHistory(rt))
		heads := map[string]*commit{"repo": historyOf(repo)}
		for _, i := range rapid.SliceOfN(rapid.IntRange(0, len(styles)-1), 3, 3).Draw(rt, "styles") {
			m := &model{Options: pipeline.Defaults()}
			m.Date = "author"
			m.NoFollow = !styles[i].follows
			m.Pretty = oneLine
			m.Merges = rapid.SampledFrom([]string{"auto", "all"}).Draw(rt, "merges")
			args, described := strings.CutSuffix(styles[i].args, oneLine)
			words := strings.Fields("log -M100% " + args)
			if described {
				words[len(words)-1] += oneLine
				words = append(words, "--diff-merges=first-parent")
			} else {
				words = append(words, "--diff-merges=separate")
			}
			m.check(rt, dir, map[string]string{"repo": repo.Git(words...)}, heads)
		}
	})
}
