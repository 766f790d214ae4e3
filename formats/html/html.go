// Package html writes the report: a page that holds its data, style and
// scripts, and so works offline from a file.
//
// The page holds each repository's history rather than its pairs, because a
// history is several times smaller and every count can be made from it. The
// page's sources are in the folder page, and the charting library in d3. Data
// reaches the page only as JSON, and its scripts put it only in text nodes.
package html

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"io"
	"io/fs"
	"strings"
)

//go:embed page/*.html page/*.css page/*.js d3/d3.min.js d3/LICENSE
var sources embed.FS

// A Report is everything that a page shows.
type Report struct {
	Version string `json:"version"`
	Repos   []Repo `json:"repos"`
	// Index is the address of the page that lists all repositories, if that is another page.
	Index string `json:"index"`
}

// Unreadable is the status of a repository whose results could not be read.
const Unreadable = "unreadable"

// A Repo is a line in the list of repositories, and what lies behind it.
type Repo struct {
	Name string `json:"name"`
	// Status is a manifest's status, or [Unreadable].
	Status string `json:"status"`
	Error  string `json:"error"`
	// Updated is the date of the last successful run.
	Updated string `json:"updated"`
	// Unit is the plural name of what was counted, such as "commits".
	Unit string `json:"unit"`
	// Components says that the files are components, each a folder of its own.
	Components bool `json:"components"`
	Commits    int  `json:"commits"`
	Counted    int  `json:"counted"`
	Files      int  `json:"files"`
	// Scope has a sentence for each option that narrowed or regrouped the history.
	Scope []string `json:"scope"`
	// LeftOut says how many commits each rule left out.
	LeftOut []string `json:"leftOut"`
	// Findings is the number of findings, or nil without a history to find them in.
	Findings *int `json:"findings"`
	// TopFinding has the first two files of the first finding.
	TopFinding []string `json:"topFinding"`
	// Page is the address of the repository's own page, if it has one.
	Page string `json:"page"`
	// Detail is the result of [History.Pack] or [Tables.Pack], or nil if there are no results.
	Detail []byte `json:"detail"`
}

// Write writes the page. The same report gives the same bytes.
func Write(w io.Writer, report Report) error {
	// Marshal escapes "<", so no string can end the element that holds it.
	data, err := json.Marshal(report)
	if err != nil {
		return err
	}
	library := source("d3/d3.min.js")
	script := "\"use strict\";\n" + source("page/*.js") + "start();\n"
	// html/template would keep the linker from dropping any unused method
	// of the whole program, which is a high price for a few fixed holes.
	_, err = strings.NewReplacer(
		"{{hashes}}", hash(library)+" "+hash(script),
		"{{style}}", source("page/*.css"),
		"{{licence}}", source("d3/LICENSE"),
		"{{data}}", string(data),
		"{{library}}", library,
		"{{script}}", script,
	).WriteString(w, source("page/page.html"))
	return err
}

// IsPage reports whether [Write] wrote the file that r reads.
func IsPage(r io.Reader) (bool, error) {
	start, err := io.ReadAll(io.LimitReader(r, 256))
	return bytes.Contains(start, []byte(`<meta name="generator" content="Tandem">`)), err
}

// source joins the embedded files that match a pattern. Reading them cannot fail.
func source(pattern string) string {
	names, _ := fs.Glob(sources, pattern)
	var text strings.Builder
	for _, name := range names {
		data, _ := sources.ReadFile(name)
		text.Write(data)
	}
	// A checkout may have CRLF, which a browser turns to LF before it hashes.
	return strings.ReplaceAll(text.String(), "\r\n", "\n")
}

// hash names a script in the page's Content-Security-Policy, which lets no other run.
func hash(script string) string {
	sum := sha256.Sum256([]byte(script))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
