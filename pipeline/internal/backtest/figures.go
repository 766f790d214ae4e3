package backtest

import (
	"context"
	"math"
	"slices"

	"tandem/pipeline/history"
	"tandem/pipeline/internal/predict"
)

// A Result is the backtest of one repository.
type Result struct {
	// Figures has those of rose, tarmaq, related and check. It is empty if no landing is a test.
	Figures []Figures
	// Tests is oldest first.
	Tests []Test
}

// Figures say how well a method did. Each share is from 0 to 1.
type Figures struct {
	Method string `json:"method"`
	Tests  int    `json:"tests"`
	// These are the shares of the tests whose hidden file came first, or among the first 3 or 10.
	Top1  float64 `json:"top1"`
	Top3  float64 `json:"top3"`
	Top10 float64 `json:"top10"`
	// MRR is the mean of one over the hidden file's rank, with 0 for a miss.
	MRR float64 `json:"mrr"`
	// These are the shares of the hidden files that score above the lowest threshold
	// which warns of at most 2%, 5% or 10% of the whole landings.
	Caught2  float64 `json:"caught_at_2"`
	Caught5  float64 `json:"caught_at_5"`
	Caught10 float64 `json:"caught_at_10"`
	// Warnings is nil but for check, as no other method has a threshold of its own.
	Warnings *Warnings `json:"warnings,omitempty"`
}

// Warnings say what tandem check does at its default threshold.
type Warnings struct {
	MinChance float64 `json:"min_chance"`
	// Caught is the share of the hidden files that it names.
	Caught float64 `json:"caught"`
	// FalseAlarms is the share of the tests' whole landings that it warns of, and
	// AllFalseAlarms takes in the landings with under two known files as well.
	FalseAlarms    float64 `json:"false_alarms"`
	AllFalseAlarms float64 `json:"all_false_alarms"`
	// MinChance5 is the lowest whole percentage, as a share, that keeps FalseAlarms to 5%.
	MinChance5 float64 `json:"min_chance_for_5"`
	// Bands sorts all the chances that it gave to the tests' two queries.
	Bands []Band `json:"bands"`
}

// BandOf returns the band that holds a chance.
func (w *Warnings) BandOf(chance float64) *Band {
	return &w.Bands[min(len(w.Bands)-1, int(chance*float64(len(w.Bands))))]
}

// A Band counts the chances from one value up to another, and those that were for a hidden file.
type Band struct {
	From  float64 `json:"from"`
	To    float64 `json:"to"`
	Given int     `json:"given"`
	Right int     `json:"right"`
}

// A Test is one landing with a file hidden.
type Test struct {
	Commit string `json:"commit"`
	Day    string `json:"day"`
	// Query has the landing's other files. A known one has its name of the night before.
	Query  []string `json:"query"`
	Hidden string   `json:"hidden"`
	// Answers has that of each method, by its name.
	Answers map[string]Answer `json:"answers"`
}

// An Answer is what one method said in a test.
type Answer struct {
	// Rank is that of the hidden file, from 1, and Score its score. Both are 0 for a miss.
	Rank  int     `json:"rank"`
	Score float64 `json:"score"`
	// Top has the first ten files.
	Top []string `json:"top"`
	// Alarm is the highest score that it gave for the whole landing, or 0.
	Alarm float64 `json:"alarm"`
}

const (
	checkMethod = "check"
	listed      = 10
)

// An outcome is what became of a case.
type outcome struct {
	test *Test // nil for a landing that is no test.
	// alarm is check's for the whole landing, and wrong has the chances that it
	// gave in a test to other files than the hidden one.
	alarm float64
	wrong []float64
}

// Run backtests every method on one repository.
func Run(ctx context.Context, replay *history.Replay, opts Options) (Result, error) {
	outcomes, err := Map(ctx, replay, opts, ask)
	if err != nil {
		return Result{}, err
	}
	var result Result
	for _, o := range outcomes {
		if o.test != nil {
			result.Tests = append(result.Tests, *o.test)
		}
	}
	if len(result.Tests) == 0 {
		return result, nil
	}
	for _, method := range predict.Methods {
		figures := measure(method.Name, result.Tests)
		if method.Name == checkMethod {
			figures.Warnings = measureWarnings(outcomes)
			figures.Warnings.MinChance5 = math.Floor(100*thresholdFor(5, checkMethod, result.Tests)+1) / 100
		}
		result.Figures = append(result.Figures, figures)
	}
	return result, nil
}

func ask(c *Case) outcome {
	if !c.IsTest() {
		return outcome{alarm: highest(c.Predictor.Check(c.Whole))}
	}
	names := func(files []int32) []string {
		names := make([]string, len(files))
		for i, file := range files {
			names[i] = c.History.File(file)
		}
		return names
	}
	o := outcome{test: &Test{
		Commit: c.Landing.ID, Day: c.Landing.Day.String(), Query: append(names(c.Partial.Known), c.Partial.New...),
		Hidden: c.History.File(c.Hidden), Answers: map[string]Answer{},
	}}
	for _, method := range predict.Methods {
		partial := method.Rank(c.Predictor, c.Partial)
		whole := method.Rank(c.Predictor, c.Whole)
		answer := Answer{Top: []string{}, Alarm: highest(whole)}
		for i, s := range partial {
			if i < listed {
				answer.Top = append(answer.Top, c.History.File(s.File))
			}
			if s.File == c.Hidden {
				answer.Rank = i + 1
				answer.Score = s.Score
			}
		}
		o.test.Answers[method.Name] = answer
		if method.Name != checkMethod {
			continue
		}
		o.alarm = answer.Alarm
		for _, s := range slices.Concat(partial, whole) {
			if s.File != c.Hidden {
				o.wrong = append(o.wrong, s.Score)
			}
		}
	}
	return o
}

func highest(ranking []predict.Suggestion) float64 {
	if len(ranking) == 0 {
		return 0
	}
	return ranking[0].Score
}

func measure(method string, tests []Test) Figures {
	answers := make([]Answer, len(tests))
	reciprocals := 0.0
	for i, test := range tests {
		answers[i] = test.Answers[method]
		if answers[i].Rank > 0 {
			reciprocals += 1 / float64(answers[i].Rank)
		}
	}
	top := func(n int) float64 {
		return share(answers, func(a Answer) bool { return 0 < a.Rank && a.Rank <= n })
	}
	caught := func(percent int) float64 {
		threshold := thresholdFor(percent, method, tests)
		return share(answers, func(a Answer) bool { return a.Score > threshold })
	}
	return Figures{
		Method: method, Tests: len(tests), Top1: top(1), Top3: top(3), Top10: top(10), MRR: reciprocals / float64(len(tests)),
		Caught2: caught(2), Caught5: caught(5), Caught10: caught(10),
	}
}

// thresholdFor returns the lowest score that at most some percent of the whole landings exceed.
func thresholdFor(percent int, method string, tests []Test) float64 {
	alarms := make([]float64, len(tests))
	for i, test := range tests {
		alarms[i] = test.Answers[method].Alarm
	}
	slices.Sort(alarms)
	allowed := len(alarms) * percent / 100
	return alarms[len(alarms)-1-allowed]
}

func measureWarnings(outcomes []outcome) *Warnings {
	const bands = 5
	tests := slices.DeleteFunc(slices.Clone(outcomes), func(o outcome) bool { return o.test == nil })
	warned := func(o outcome) bool { return o.alarm >= predict.DefaultMinChance }
	w := &Warnings{
		MinChance:      predict.DefaultMinChance,
		Caught:         share(tests, func(o outcome) bool { return o.test.Answers[checkMethod].Score >= predict.DefaultMinChance }),
		FalseAlarms:    share(tests, warned),
		AllFalseAlarms: share(outcomes, warned),
	}
	for i := range bands {
		w.Bands = append(w.Bands, Band{From: float64(i) / bands, To: float64(i+1) / bands})
	}
	for _, o := range tests {
		for _, chance := range o.wrong {
			w.BandOf(chance).Given++
		}
		if answer := o.test.Answers[checkMethod]; answer.Rank > 0 {
			w.BandOf(answer.Score).Given++
			w.BandOf(answer.Score).Right++
		}
	}
	return w
}

func share[T any](items []T, holds func(T) bool) float64 {
	count := 0
	for _, item := range items {
		if holds(item) {
			count++
		}
	}
	return float64(count) / float64(len(items))
}

// Mean returns each method's mean figures over some repositories. It sums the counts of tests and chances.
func Mean(repos [][]Figures) []Figures {
	if len(repos) == 0 {
		return nil
	}
	means := make([]Figures, len(predict.Methods))
	for _, repo := range repos {
		for i, figures := range repo {
			means[i].add(figures, 1/float64(len(repos)))
		}
	}
	return means
}

func (f *Figures) add(other Figures, weight float64) {
	f.Method = other.Method
	f.Tests += other.Tests
	f.Top1 += weight * other.Top1
	f.Top3 += weight * other.Top3
	f.Top10 += weight * other.Top10
	f.MRR += weight * other.MRR
	f.Caught2 += weight * other.Caught2
	f.Caught5 += weight * other.Caught5
	f.Caught10 += weight * other.Caught10
	if other.Warnings == nil {
		return
	}
	if f.Warnings == nil {
		f.Warnings = &Warnings{MinChance: other.Warnings.MinChance, Bands: make([]Band, len(other.Warnings.Bands))}
	}
	f.Warnings.Caught += weight * other.Warnings.Caught
	f.Warnings.FalseAlarms += weight * other.Warnings.FalseAlarms
	f.Warnings.AllFalseAlarms += weight * other.Warnings.AllFalseAlarms
	f.Warnings.MinChance5 += weight * other.Warnings.MinChance5
	for i, band := range other.Warnings.Bands {
		sum := &f.Warnings.Bands[i]
		*sum = Band{From: band.From, To: band.To, Given: sum.Given + band.Given, Right: sum.Right + band.Right}
	}
}
