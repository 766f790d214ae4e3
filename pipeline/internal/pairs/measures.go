package pairs

import "math"

// Counts is one pair's changesets: those with both files, with the first, with
// the second, and with any file at all.
type Counts struct{ Same, First, Second, Total int32 }

// Confidence returns the greater of the two shares of one file's changesets that hold the other.
func (c Counts) Confidence() float64 { return float64(c.Same) / float64(min(c.First, c.Second)) }

// Sureness returns the [Wilson] bound of the pair's confidence.
func (c Counts) Sureness() float64 { return Wilson(int(c.Same), int(min(c.First, c.Second))) }

// Wilson returns the low end of the 95% Wilson interval for a share of part in
// whole. It weighs the evidence too, and so puts 22 of 24 above 1 of 1.
func Wilson(part, whole int) float64 {
	const z = 1.96
	k, n := float64(part), float64(whole)
	// The conversion keeps a processor from fusing the product with the sum, and so from ranking otherwise.
	return (k + z*z/2 - float64(z*math.Sqrt(k*(n-k)/n+z*z/4))) / (n + z*z)
}

// Degree returns Same as a percentage of the mean of First and Second.
func (c Counts) Degree() float64 {
	return 200 * float64(c.Same) / (float64(c.First) + float64(c.Second))
}

// MeasureNames are the names of what [Measurer.Measure] returns.
var MeasureNames = [...]string{"confidence_1_2", "confidence_2_1", "jaccard", "lift", "degree", "p_value"}

// Measures is a value for each of [MeasureNames].
type Measures [len(MeasureNames)]float64

// A Measurer holds the logarithms of factorials, up to the largest total.
type Measurer []float64

// NewMeasurer returns a measurer for totals up to most.
func NewMeasurer(most int) Measurer {
	m := make(Measurer, most+1)
	for n := range m {
		m[n], _ = math.Lgamma(float64(n + 1))
	}
	return m
}

// Measure returns a pair's measures.
func (m Measurer) Measure(c Counts) Measures {
	same, first, second := float64(c.Same), float64(c.First), float64(c.Second)
	return Measures{
		same / first,
		same / second,
		same / (first + second - same),
		same * float64(c.Total) / (first * second),
		c.Degree(),
		m.fisher(c),
	}
}

// fisher returns the chance of Same or more shared changesets if the two files
// changed independently. It sums the tail that leads away from the mean, whose
// terms only shrink, so that a tiny value loses no digits.
func (m Measurer) fisher(c Counts) float64 {
	k, a, b, n := int(c.Same), int(c.First), int(c.Second), int(c.Total)
	upper := k*n > a*b
	if !upper {
		k--
		if k < a+b-n {
			return 1
		}
	}
	logFirst := (m[n-a] - m[n]) + (m[n-b] - m[n-a-b+k]) + (m[a] - m[a-k]) + (m[b] - m[b-k]) - m[k]
	sum := 0.0
	for term := 1.0; term > sum*1e-17; {
		sum += term
		if upper {
			term *= float64(a-k) * float64(b-k) / (float64(k+1) * float64(n-a-b+k+1))
			k++
		} else {
			term *= float64(k) * float64(n-a-b+k) / (float64(a-k+1) * float64(b-k+1))
			k--
		}
		term = float64(term) // Rounds here, where some processors would fuse with the next sum.
	}
	tail := math.Exp(logFirst + math.Log(sum))
	if upper {
		return min(tail, 1)
	}
	return 1 - tail
}
