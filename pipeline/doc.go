// Package pipeline finds the files that change together in dumps of git log.
// The tandem command is a thin layer over [Run].
//
// Each repository passes through these stages, one package or file each:
//
//	read     parses the dumps in parallel into numbers
//	shape    applies the counting rules, and leaves changesets of sorted file numbers
//	shard    splits the changesets among workers by their cost (package pairs)
//	count    builds the shards' partial pair maps for one band of files (package pairs)
//	merge    sums a band's partial maps (package pairs)
//	write    encodes each band as it arrives, and keeps the top rows
//	publish  replaces the repository's files together, the manifest last
//
// One budget of workers covers the repositories and their stages. No output
// byte depends on how many there are.
package pipeline
