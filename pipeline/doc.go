// Package pipeline finds the files that change together in dumps of git log.
// The tandem command is a thin layer over [Run].
//
// Each repository is a job with its own rules. Unless its stored outputs are up
// to date, it passes through these stages:
//
//	load     reads the dumps and applies the rules, which gives a [history.History]
//	shard    splits its changesets among the workers by their cost
//	count    builds each shard's partial pair map for one band of files
//	merge    sums a band's partial maps
//	write    encodes each band as it arrives, keeps the top rows, and adds the other tables
//	publish  replaces the repository's files, the manifest last
//
// One budget of workers covers the repositories and their stages. No output
// byte depends on how many there are.
package pipeline
