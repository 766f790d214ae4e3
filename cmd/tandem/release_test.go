package main

import (
	"debug/buildinfo"
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"tandem/scripts/testkit"
)

// needsReleaseBuild skips a test that compiles every library again, with -trimpath.
func needsReleaseBuild(t *testing.T) {
	if os.Getenv("TANDEM_TEST_ALL") == "" || runtime.GOOS != "linux" || testing.Short() {
		t.Skip("needs Linux, and TANDEM_TEST_ALL=1 for the time to build")
	}
}

func TestInstallFromAClone(t *testing.T) {
	needsReleaseBuild(t)
	bin := t.TempDir()
	clone := filepath.Join(t.TempDir(), "clone")
	testkit.Output(t, exec.Command("git", "clone", "-q", "file://"+testkit.Root(), clone))
	install := exec.Command("go", "install", "-trimpath", "./cmd/tandem")
	install.Dir = clone
	install.Env = append(os.Environ(), "GOBIN="+bin, "CGO_ENABLED=0")
	testkit.Output(t, install)
	testkit.Must(t, os.RemoveAll(clone))
	runNight(t, bin)
}

func TestReleaseArchive(t *testing.T) {
	needsReleaseBuild(t)
	dist := t.TempDir()
	release := t.TempDir()
	testkit.Output(t, exec.Command(filepath.Join(testkit.Root(), "scripts/release.sh"), dist, "linux/"+runtime.GOARCH))
	unpack := exec.Command("sh", "-ec", `sha256sum -c SHA256SUMS; tar -xf *.tar.gz --strip-components=1 -C "$0"`, release)
	unpack.Dir = dist
	testkit.Output(t, unpack)
	files := testkit.Tree(t, release)

	t.Run("static", func(t *testing.T) {
		binary, err := elf.Open(filepath.Join(release, "tandem"))
		testkit.Must(t, err)
		defer binary.Close()
		if binary.Section(".interp") != nil {
			t.Error("the binary needs a dynamic loader")
		}
	})

	t.Run("notices", func(t *testing.T) {
		info, err := buildinfo.ReadFile(filepath.Join(release, "tandem"))
		testkit.Must(t, err)
		wanted := []string{"==== Go ", "The Go Authors", "==== d3,", "Mike Bostock"}
		for _, module := range info.Deps {
			wanted = append(wanted, "==== "+module.Path+" "+module.Version+" ")
		}
		for _, text := range wanted {
			if !strings.Contains(files["THIRD-PARTY.txt"], text) {
				t.Errorf("THIRD-PARTY.txt lacks %q", text)
			}
		}
	})

	t.Run("completions", func(t *testing.T) {
		for _, name := range []string{"tandem.bash", "_tandem", "tandem.fish", "tandem.ps1"} {
			if !strings.Contains(files["completions/"+name], "__complete") {
				t.Errorf("completions/%s does not ask tandem for completions", name)
			}
		}
		testkit.Output(t, exec.Command("bash", "-ec", `source "$0"; complete -p tandem`, filepath.Join(release, "completions/tandem.bash")))
	})

	t.Run("what the docs name", func(t *testing.T) {
		forDevelopers := []string{"docs/development.md", "docs/performance.md", "docs/changelog.md"}
		mention := regexp.MustCompile(`(scripts|testdata)/[\w/.-]*\w`)
		link := regexp.MustCompile(`\]\(([\w/.-]+)[#)]`)
		for page, text := range files {
			for _, match := range link.FindAllStringSubmatch(text, -1) {
				_, found := files[filepath.Join(filepath.Dir(page), match[1])]
				if !found && strings.HasSuffix(page, ".md") {
					t.Errorf("%s links to %s, which the archive lacks", page, match[1])
				}
			}
			if !strings.HasSuffix(page, ".md") || slices.Contains(forDevelopers, page) {
				continue
			}
			for _, path := range mention.FindAllString(text, -1) {
				if _, err := os.Stat(filepath.Join(release, path)); err != nil {
					t.Errorf("%s names %s, which the archive lacks", page, path)
				}
			}
		}
	})

	t.Run("a night", func(t *testing.T) { runNight(t, release) })
}

// runNight uses the binary in bin for a night's work, far from the checkout.
func runNight(t *testing.T, bin string) {
	testkit.Program(t, "duckdb")
	dir := t.TempDir()
	clone := testkit.NewRepo(t, filepath.Join(dir, "clones/shop"))
	for range 12 {
		clone.Commit("Change the cart", "api/cart.go", "web/cart.js")
	}
	for _, step := range []struct{ command, want string }{
		{"tandem dump --json --out dumps clones", `"state":"changed"`},
		{"tandem run --json --out out dumps", `"state":"changed"`},
		{"tandem related out shop api/cart.go", "web/cart.js"},
		{"tandem load --json out coupling.duckdb", `"state":"changed"`},
		{"tandem why out shop api/cart.go", "api/cart.go"},
		{"echo api/cart.go | tandem check --min-chance 10 out shop -", "web/cart.js"},
		{"cd clones/shop/api; tandem run", "api/cart.go\tweb/cart.js\t12"},
		{"tandem report --out page.html out; cat page.html", "Mike Bostock"},
	} {
		cmd := exec.Command("sh", "-ec", step.command)
		cmd.Dir = dir
		cmd.Env = append(clone.Command().Env, "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
		if !strings.Contains(testkit.Output(t, cmd), step.want) {
			t.Errorf("%s does not print %q", step.command, step.want)
		}
	}
}
