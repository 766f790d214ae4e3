package dump

import (
	"bufio"
	"bytes"
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
)

// A tree is the content of one folder. The name of a folder in it ends in a
// slash, and with that the entries are sorted by name.
type tree []treeEntry

type treeEntry struct {
	name string
	id   string // It is in binary.
}

func (e treeEntry) isFolder() bool { return strings.HasSuffix(e.name, "/") }

func toHex(id string) string { return hex.EncodeToString([]byte(id)) }

// find returns the id of an entry, or "".
func (t tree) find(name string) string {
	i, ok := slices.BinarySearchFunc(t, name, func(e treeEntry, name string) int { return strings.Compare(e.name, name) })
	if !ok {
		return ""
	}
	return t[i].id
}

// A treeReader reads trees from one git process, which starts when the first is read.
type treeReader struct {
	cmd     *exec.Cmd
	request io.WriteCloser
	reply   *bufio.Reader
	stderr  bytes.Buffer
	known   map[string]tree // The parents of one merge ask for the same trees.
}

func newTreeReader(ctx context.Context, repo repository) *treeReader {
	return &treeReader{cmd: repo.git(ctx, "cat-file", "--batch"), known: map[string]tree{}}
}

// forget drops the trees that have been read.
func (r *treeReader) forget() { clear(r.known) }

func (r *treeReader) start() error {
	r.cmd.Stderr = &r.stderr
	request, err := r.cmd.StdinPipe()
	if err != nil {
		return err
	}
	reply, err := r.cmd.StdoutPipe()
	if err != nil {
		return err
	}
	r.request = request
	r.reply = bufio.NewReader(reply)
	return r.cmd.Start()
}

// read returns the tree with this id, or that of the commit with this id. The
// empty id has an empty tree. After an error the reader is closed.
func (r *treeReader) read(id string) (tree, error) {
	if entries, ok := r.known[id]; ok || id == "" {
		return entries, nil
	}
	if r.request == nil {
		if err := r.start(); err != nil {
			return nil, err
		}
	}
	data, err := r.readObject(id + "^{tree}")
	if err != nil {
		r.close()
		return nil, &gitError{stderr: r.stderr.String(), err: fmt.Errorf("unable to read the tree of %s", id)}
	}
	// An entry is a mode, a space, a name, a zero byte, and an id in binary.
	idSize := len(id) / 2
	entries := make(tree, 0, len(data)/(idSize+16))
	for rest := string(data); rest != ""; {
		head, tail, _ := strings.Cut(rest, "\x00")
		if len(tail) < idSize {
			return nil, &gitError{err: fmt.Errorf("the tree of %s is malformed", id)}
		}
		mode, name, _ := strings.Cut(head, " ")
		if strings.TrimPrefix(mode, "0") == "40000" {
			name += "/"
		}
		entries = append(entries, treeEntry{name: name, id: tail[:idSize]})
		rest = tail[idSize:]
	}
	r.known[id] = entries
	return entries, nil
}

func (r *treeReader) readObject(name string) ([]byte, error) {
	if _, err := fmt.Fprintln(r.request, name); err != nil {
		return nil, err
	}
	head, err := r.reply.ReadString('\n')
	if err != nil {
		return nil, err
	}
	var id string
	var size int
	if _, err := fmt.Sscanf(head, "%s tree %d", &id, &size); err != nil {
		return nil, err
	}
	data := make([]byte, size+1) // A newline follows.
	_, err = io.ReadFull(r.reply, data)
	return data[:size], err
}

// close ends the process. Each reply has been checked, so its exit status adds nothing.
func (r *treeReader) close() {
	if r.request != nil {
		_ = r.request.Close()
		_ = r.cmd.Wait()
	}
}
