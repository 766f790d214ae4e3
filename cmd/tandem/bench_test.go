package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"tandem/pipeline"
	"tandem/scripts/testkit"
)

var ownDumps = flag.String("dumps", "", "a `pattern` of dumps for BenchmarkFeatures, in place of a small and a large made-up one")

// bothWays times tandem run into an empty folder, through the Go API and as a
// process. It reports medians, and their ratio to those in base.
func bothWays(b *testing.B, binary string, base map[string]time.Duration, size int, args ...string) {
	out := filepath.Join(b.TempDir(), "out")
	args = append([]string{"--quiet", "--out", out}, args...)
	for _, way := range []string{"api", "command"} {
		b.Run(way, func(b *testing.B) {
			cmd := newRunCommand(streams{})
			testkit.Must(b, cmd.ParseFlags(args))
			opts, err := resolveOptions(declareRunFlags, commandLine(cmd))
			testkit.Must(b, err)
			var times []time.Duration
			for b.Loop() {
				testkit.Must(b, os.RemoveAll(out))
				start := time.Now()
				if way == "api" {
					_, err := pipeline.Run(b.Context(), cmd.Flags().Args(), opts)
					testkit.Must(b, err)
				} else {
					testkit.Output(b, exec.Command(binary, append([]string{"run"}, args...)...))
				}
				times = append(times, time.Since(start))
			}
			slices.Sort(times)
			median := times[len(times)/2]
			if base[way] == 0 {
				base[way] = median
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median.Seconds()*1000, "ms")
			b.ReportMetric(float64(median)/float64(base[way]), "x-first")
			if size > 0 {
				b.ReportMetric(float64(size)/1e6/median.Seconds(), "MB/s")
			}
		})
	}
}

func BenchmarkFeatures(b *testing.B) {
	binary := testkit.Binary(b)
	dir := b.TempDir()
	dumps, _ := filepath.Glob(*ownDumps)
	if *ownDumps == "" {
		dumps = []string{
			testkit.WriteFile(b, filepath.Join(dir, "small.log"), testkit.Synthetic{Commits: 1000, Files: 300}.String()),
			testkit.WriteFile(b, filepath.Join(dir, "large.log"), testkit.Synthetic{Commits: 150_000, Files: 15_000}.String()),
		}
	}
	groups := testkit.WriteFile(b, filepath.Join(dir, "groups"), "^.*\\.(md|txt)$ => docs\ndrivers => drivers\n^.*$ => rest\n")
	owners := testkit.WriteFile(b, filepath.Join(dir, "CODEOWNERS"), "* @all\n*.md @docs\n/src/ @core\n")
	for _, dump := range dumps {
		base := map[string]time.Duration{}
		for _, feature := range []string{
			"--top=10000", "--workers=1", "--no-follow", "--no-bots", "--exclude=*test*", "--measures", "--rank-by=confidence", "--top=0",
			"--period=month", "--period=365d,90d,30d", "--changeset=author-day", "--ticket=[A-Z]+-[0-9]+", "--group-depth=2", "--groups=",
			"--owners=",
			"--format=parquet", "--format=tsv", "--format=arrow", "--compression=zstd",
			"--preset=sokrates", "--preset=code-maat", "--preset=review", "--combine=twice",
			"--tables=pairs", "--details", "--changeset=merge", "--no-moves", "--exclude-message=(?i)reformat",
		} {
			args := []string{feature, dump}
			switch name, _, _ := strings.Cut(feature, "="); {
			case name == "--groups":
				args[0] += groups
			case name == "--owners":
				args[0] += owners
			case name == "--combine":
				args = append(args, "again="+dump, "--changeset=author-day")
			case *ownDumps == "": // Where the made-up histories end.
				args = append(args, "--as-of=2023-12-31")
			}
			b.Run(filepath.Base(dump)+"/"+feature[2:], func(b *testing.B) { bothWays(b, binary, base, 0, args...) })
		}
	}
}

// BenchmarkStyles reads one history as real git prints it in each style. It
// counts no pair, and MB/s is of the text, unpacked.
func BenchmarkStyles(b *testing.B) {
	binary := testkit.Binary(b)
	for _, commits := range []int{1000, 60_000} {
		repo := testkit.NewRepo(b, b.TempDir())
		testkit.Synthetic{Commits: commits, Files: commits / 10}.Import(repo)
		base := map[string]time.Duration{}
		for _, style := range []struct{ name, log, filter, pretty string }{
			{name: "name-only", log: "--name-only"},
			{name: "z", log: "--name-only -z"},
			{name: "colour", log: "--name-only --color --decorate"},
			{name: "fuller-name-status", log: "--name-status --pretty=fuller --parents --date=raw"},
			{name: "raw", log: "--raw --pretty=raw"},
			{name: "numstat", log: "--numstat"},
			{name: "oneline", log: "--name-only --oneline"},
			{name: "id", log: "--name-only --format=%H"},
			{name: "pretty", log: "--name-only --pretty=format:%ai%x09%an%x09%H", pretty: "format:%ai%x09%an%x09%H"},
			{name: "code-maat", log: "--numstat --date=short --pretty=format:--%h--%ad--%aN --no-renames"},
			{name: "sokrates", log: "--name-only --date=short --format=%x01%ad%x20%ae%x20%H", filter: `awk '/^\001/ {h = substr($0, 2); next} NF {print h, $0, "Name"}'`},
			{name: "crlf", log: "--name-only", filter: `awk '{print $0 "\r"}'`},
			{name: "utf-16", log: "--name-only", filter: "iconv -f UTF-8 -t UTF-16"},
			{name: "gzip", log: "--name-only", filter: "gzip"},
			{name: "zstd", log: "--name-only", filter: "zstd"},
		} {
			b.Run(fmt.Sprint(commits, "/", style.name), func(b *testing.B) {
				dump := repo.Git(strings.Fields("log " + style.log)...)
				size := len(dump)
				if style.filter != "" {
					testkit.Program(b, strings.Fields(style.filter)[0])
					filter := exec.Command("sh", "-c", style.filter)
					filter.Stdin = strings.NewReader(dump)
					dump = testkit.Output(b, filter)
				}
				path := testkit.WriteFile(b, filepath.Join(b.TempDir(), "r.log"), dump)
				bothWays(b, binary, base, max(size, len(dump)), "--max-files=1", "--no-follow", "--format=tsv", "--pretty="+style.pretty, path)
			})
		}
	}
}
