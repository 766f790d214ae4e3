package dump

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// settings override what a clone's configuration could change and no flag can.
var settings = strings.Fields(`-c core.quotePath=true -c core.useReplaceRefs=true -c core.fsmonitor=false
	-c core.attributesFile=/dev/null -c core.bigFileThreshold=512m -c attr.tree=
	-c log.date=raw -c mailmap.file=/dev/null -c advice.graftFileDeprecated=false`)

// offline keeps git from the network and from all configuration but the clone's.
// Releases that know no GIT_NO_LAZY_FETCH try to fetch, and find no protocol allowed.
var offline = strings.Fields(`GIT_NO_LAZY_FETCH=1 GIT_ALLOW_PROTOCOL= GIT_TERMINAL_PROMPT=0
	GIT_CONFIG_NOSYSTEM=1 GIT_CONFIG_GLOBAL=/dev/null GIT_ATTR_NOSYSTEM=1 GIT_FLUSH=0`)

// gitCommand returns a command that inherits the environment variables that keep accepts.
func gitCommand(ctx context.Context, keep func(name string) bool, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", args...)
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if keep(strings.ToUpper(name)) { // Windows ignores case.
			cmd.Env = append(cmd.Env, variable)
		}
	}
	cmd.Env = append(cmd.Env, "LC_ALL=C")
	return cmd
}

func notGits(name string) bool { return !strings.HasPrefix(name, "GIT_") }

// run runs a git command, and puts its message in the error.
func run(cmd *exec.Cmd) error {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	if err := cmd.Run(); err != nil {
		return &gitError{stderr: stderr.String(), err: err}
	}
	return nil
}

// output runs a git command and returns what it printed.
func output(cmd *exec.Cmd) ([]byte, error) {
	var stdout bytes.Buffer
	cmd.Stdout = &stdout
	if err := run(cmd); err != nil {
		return nil, err
	}
	return stdout.Bytes(), nil
}

// outputText is output as a string, less the last newline.
func outputText(cmd *exec.Cmd) (string, error) {
	out, err := output(cmd)
	return strings.TrimSuffix(string(out), "\n"), err
}

// A gitError is a failure of git, in its own words where it gave any.
type gitError struct {
	stderr string
	err    error
}

// credentials finds the user and password of a URL. Git hides them in most of
// its messages, but not in all, and either can be a token.
var credentials = regexp.MustCompile(`://[^/\s]*@`)

func (e *gitError) Unwrap() error { return e.err }

func (e *gitError) Error() string {
	const most = 8 // A damaged pack draws a line for every object.
	text := credentials.ReplaceAllString(e.stderr, "://")
	lines := slices.Compact(strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("\n\r\t", r) }))
	if len(lines) == 0 {
		return fmt.Sprint("git: ", e.err)
	}
	return "git: " + strings.Join(lines[max(0, len(lines)-most):], "; ")
}

func fromGit(err error) bool { return errors.As(err, new(*gitError)) }

func gitVersion(ctx context.Context) (string, error) {
	version, err := outputText(gitCommand(ctx, notGits, "version"))
	if err != nil {
		return "", fmt.Errorf("dumping needs git on PATH: %w", err)
	}
	return version, nil
}

// A repository is a clone that git has accepted.
type repository struct {
	dir       string // The top of the work tree, or the bare clone.
	gitDir    string
	commonDir string // It differs from gitDir in a linked work tree.
}

// openRepository reads the user's configuration, so that safe.directory decides
// whose clones to trust. --resolve-git-dir fails on a damaged clone, which git
// would otherwise pass over for one around it.
func openRepository(ctx context.Context, dir string) (repository, error) {
	own := "."
	if exists(dir, ".git") {
		own = ".git"
	}
	keep := func(name string) bool { return notGits(name) || strings.HasPrefix(name, "GIT_CONFIG_") }
	out, err := outputText(gitCommand(ctx, keep, "-C", dir, "-c", "safe.bareRepository=all",
		"rev-parse", "--resolve-git-dir", own, "--git-common-dir"))
	if err != nil {
		return repository{}, err
	}
	absolute := func(p string) string {
		if filepath.IsAbs(p) {
			return p
		}
		return dir + string(filepath.Separator) + p // Join would undo a link before "..".
	}
	gitDir, commonDir, _ := strings.Cut(out, "\n")
	return repository{dir: dir, gitDir: absolute(gitDir), commonDir: absolute(commonDir)}, nil
}

// git returns an offline command. It takes the repository's own folder for the
// work tree, so that no checked-out .mailmap or .gitattributes has a say.
func (r repository) git(ctx context.Context, args ...string) *exec.Cmd {
	place := []string{"-C", r.commonDir, "--git-dir", r.gitDir, "--work-tree", r.commonDir}
	cmd := gitCommand(ctx, notGits, slices.Concat(place, settings, args)...)
	cmd.Env = append(cmd.Env, offline...)
	return cmd
}

// revParse returns what git rev-parse makes of one name, or "" if it is unknown.
// The name may be the user's, and is never taken for an option.
func (r repository) revParse(ctx context.Context, name string, flags ...string) string {
	args := slices.Concat([]string{"rev-parse", "--verify"}, flags, []string{"--end-of-options", name})
	out, err := outputText(r.git(ctx, args...))
	if err != nil || strings.HasPrefix(out, "^") {
		return ""
	}
	return out
}

// config returns the values of each key in the clone's own configuration.
func (r repository) config(ctx context.Context) (map[string][]string, error) {
	out, err := outputText(r.git(ctx, "config", "--list", "-z"))
	if err != nil {
		return nil, err
	}
	values := map[string][]string{}
	for entry := range strings.SplitSeq(out, "\x00") {
		key, value, _ := strings.Cut(entry, "\n")
		values[key] = append(values[key], value)
	}
	return values, nil
}

// isPartial reports whether the clone was made with --filter, and so may lack
// objects without being damaged. Older releases of git set the first key, and
// newer ones the second.
func (r repository) isPartial(ctx context.Context) bool {
	const keys = `^(extensions\.partialclone|remote\..*\.partialclonefilter)$`
	return r.git(ctx, "config", "--get-regexp", keys).Run() == nil
}

// optionalFile returns a file of the git folder, or nothing if there is none.
func (r repository) optionalFile(name string) ([]byte, error) {
	data, err := os.ReadFile(r.commonDir + filepath.FromSlash("/"+name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}
