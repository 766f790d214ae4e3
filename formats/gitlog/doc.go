// Package gitlog reads the output of git log, in the styles that people save it.
// Such a file is called a dump.
//
// A dump is read in four steps. [NewText] unpacks it. A [Splitter] recognises
// its style and cuts it into blocks of whole commits. [Log.Parse] reads the
// blocks in parallel, and [Log.Append] gathers their commits in order, with
// numbers in place of text. [Log.Finish] then settles what only the whole dump
// can tell, such as whether " => " marks a rename. Where the blocks were cut
// never changes the result.
//
// A style is a header and a listing, which combine freely. The header is git's
// own ("commit", "Author:", a message), or one line described by a format
// string. The listing is bare paths, or paths with a status, a mode or line
// counts before them. Whatever fits neither is an [Error], never a path.
package gitlog
