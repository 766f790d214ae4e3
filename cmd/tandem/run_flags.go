package main

import "tandem/pipeline"

// declareRunFlags declares every flag of run that is a field of the options. Those
// here hold for the whole run, and the rules may differ between repositories.
func declareRunFlags(groups *flagGroups, o *pipeline.Options) {
	set := groups.add("Input")
	set.BoolVar(&o.Clones, "clones", o.Clones, "the inputs are git clones, or folders of clones, and not dumps")
	set.StringVar(&o.InputsFrom, "inputs-from", o.InputsFrom, "read more inputs from `FILE`, one a line")
	set.StringVar(&o.Combine, "combine", o.Combine, "join all inputs into one history called `NAME`, and keep the pairs that span repositories")
	set.StringVar(&o.Part, "part", o.Part, "take only part `K/N` of the repositories, such as 2/8")
	annotate(set, "part", displacesAnnotation, "prune")

	set = groups.add("Output")
	set.StringVarP(&o.Out, "out", "o", o.Out, "write the results to `DIR` or to s3://bucket/prefix")

	declareRuleFlags(groups, o)

	set = groups.add("Running")
	set.BoolVar(&o.Force, "force", o.Force, "rebuild even what is up to date, and accept a dump that shrank")
	set.BoolVar(&o.Prune, "prune", o.Prune, "remove the outputs of repositories that are not among the inputs")
	set.Float64Var(&o.MaxPrune, "max-prune", o.MaxPrune, "refuse to prune several repositories if they are over this `PERCENT` of all")
	set.Float64Var(&o.MaxShrink, "max-shrink", o.MaxShrink, "fail a dump that lost over this `PERCENT` of its commits, and more than ten")
	set.BoolVar(&o.DryRun, "dry-run", o.DryRun, "say what would change, but write and delete nothing")
	set.StringVar(&o.Today, "today", o.Today, "count windows back from `DATE` where there is no --as-of (default: today in UTC)")
	set.Int64Var(&o.MaxPairs, "max-pairs", o.MaxPairs, "fail a repository whose commits hold over `N` pairs of files in all; 0 for no limit")
	set.IntVar(&o.Workers, "workers", o.Workers, "use `N` workers (default: one for each core)")
}

// declareRuleFlags declares the flags of [pipeline.Rules], which a repos table of --config may set.
func declareRuleFlags(groups *flagGroups, o *pipeline.Options) {
	declareHistoryFlags(groups, o)

	set := groups.add("Input")
	set.StringVar(&o.Ref, "ref", o.Ref, "count this `REF` of each clone (default: HEAD)")
	set.BoolVar(&o.ExactRenames, "exact-renames", o.ExactRenames, "in a clone, find only renames without edits, which is faster")

	set = groups.add("Grouping")
	set.StringSliceVar(&o.Period, "period", o.Period, "count each period in this `LIST`: all, the last N days (as in 90d), or every year, quarter or month")
	offer(set, "period", "all", "30d", "90d", "365d", "year", "quarter", "month")
	set.StringVar(&o.Changeset, "changeset", o.Changeset, "`WHAT` is one change: commit (the default), merge, author-day or ticket")
	offer(set, "changeset", "commit", "merge", "author-day", "ticket")
	set.StringVar(&o.Ticket, "ticket", o.Ticket, "join commits by the first match of `REGEX` in their messages, or by its capture group")
	set.IntVar(&o.GroupDepth, "group-depth", o.GroupDepth, "replace each path by its first `N` folders")
	set.StringVar(&o.Groups, "groups", o.Groups, "replace each path by the \"prefix => name\" lines of `FILE`")
	annotate(set, "group-depth", displacesAnnotation, "groups")
	annotate(set, "groups", displacesAnnotation, "group-depth")

	set = groups.add("Thresholds")
	set.IntVar(&o.MinShared, "min-shared", o.MinShared, "keep pairs that share at least `N` commits")
	set.IntVar(&o.MinCommits, "min-commits", o.MinCommits, "keep pairs whose files each have at least `N` commits")
	set.Float64Var(&o.MinMean, "min-mean", o.MinMean, "keep pairs whose files have a mean of at least `N` commits")
	set.Float64Var(&o.MinDegree, "min-degree", o.MinDegree, "keep pairs with a degree of at least `PERCENT`")
	set.Float64Var(&o.MinConfidence, "min-confidence", o.MinConfidence, "keep pairs with at least `PERCENT` confidence in either direction")
	set.BoolVar(&o.CrossFolder, "cross-folder", o.CrossFolder, "keep pairs whose files are in different folders")
	set.BoolVar(&o.FlatFolder, "flat-folder", o.FlatFolder, "with --cross-folder, also keep pairs in a folder that has most changes, unless their names share a stem")

	set = groups.add("Output")
	set.StringSliceVar(&o.Format, "format", o.Format, "write this `LIST` of formats, from parquet, tsv and arrow")
	offer(set, "format", "parquet", "tsv", "arrow")
	set.StringSliceVar(&o.Tables, "tables", o.Tables, "write this `LIST` of Parquet tables")
	offer(set, "tables", pipeline.Defaults().Tables...)
	set.BoolVar(&o.Details, "details", o.Details, "put each commit's author and subject in the commits table")
	set.StringVar(&o.Owners, "owners", o.Owners, "write the owners table from the CODEOWNERS file `PATH`, or from PATH/NAME.codeowners; if PATH is a clone that is counted, from its own")
	set.StringVar(&o.Compression, "compression", o.Compression, "compress Parquet with `CODEC`: snappy or zstd")
	offer(set, "compression", "snappy", "zstd")
	set.BoolVar(&o.Measures, "measures", o.Measures, "add confidence, Jaccard, lift, degree and p-value")
	set.StringVar(&o.RankBy, "rank-by", o.RankBy, "rank the printed pairs and the TSV files by `ORDER`: same (shared commits, the default), confidence, wilson or degree")
	offer(set, "rank-by", "same", "confidence", "wilson", "degree")
	set.IntVar(&o.Top, "top", o.Top, "keep the top `N` pairs, when printed and in each TSV file; 0 for all")
}

// declareHistoryFlags declares the flags that say which commits and files count.
func declareHistoryFlags(groups *flagGroups, o *pipeline.Options) {
	set := groups.add("Input")
	set.StringVar(&o.Pretty, "pretty", o.Pretty, "read dumps that were made with this `FORMAT` for git log --pretty")

	set = groups.add("Commits")
	set.StringVar(&o.Merges, "merges", o.Merges, "count the files listed for `WHICH` merges: all, none, or auto for all only if the dump lacks their branches")
	offer(set, "merges", "auto", "all", "none")
	set.StringVar(&o.Since, "since", o.Since, "leave out commits before `DATE`, such as 2024-01-31")
	set.StringVar(&o.AsOf, "as-of", o.AsOf, "leave out commits after `DATE`, and count windows back from it")
	set.StringVar(&o.Date, "date", o.Date, "`WHOSE` date gives the day: author, committer, or auto for the committer's where the dump has it")
	offer(set, "date", "auto", "author", "committer")
	set.StringArrayVar(&o.ExcludeAuthor, "exclude-author", o.ExcludeAuthor, "leave out authors whose \"name <e-mail>\" matches `REGEX`; repeatable")
	set.BoolVar(&o.NoBots, "no-bots", o.NoBots, "leave out commits by bots")
	set.StringArrayVar(&o.ExcludeMessage, "exclude-message", o.ExcludeMessage, "leave out commits whose message matches `REGEX`; repeatable")
	set.StringVar(&o.IgnoreRevs, "ignore-revs", o.IgnoreRevs, "leave out the commits listed in `FILE`, such as .git-blame-ignore-revs")
	set.IntVar(&o.MaxFiles, "max-files", o.MaxFiles, "leave out commits of more than `N` files; 0 for no limit")
	set.BoolVar(&o.WholeCommits, "whole-commits", o.WholeCommits, "apply --max-files to all of a commit's files, also those that do not count")

	set = groups.add("Files")
	set.BoolVar(&o.NoFollow, "no-follow", o.NoFollow, "do not follow renames")
	set.BoolVar(&o.NoMoves, "no-moves", o.NoMoves, "do not count a rename without edits as a change")
	set.StringArrayVar(&o.Include, "include", o.Include, "count only files that match `GLOB`, as in .gitignore; repeatable")
	set.StringArrayVar(&o.Exclude, "exclude", o.Exclude, "leave out files that match `GLOB`, as well as the preset's; !GLOB takes files back; repeatable")
	annotate(set, "exclude", addsAnnotation)
	set.StringVar(&o.Files, "files", o.Files, "count only the files listed in `PATH`, or in PATH/NAME.files; if PATH is a clone that is counted, those that it has now")
}
