// Package prune holds the guards that tandem dump, run and load put on removing repositories.
package prune

import (
	"fmt"
	"math"
	"strings"

	"tandem/pipeline/internal/outcome"
)

// DefaultMax is the default of --max-prune, in percent.
const DefaultMax = 10

// CheckMax returns a usage error unless a value of --max-prune is a percentage.
func CheckMax(maxPercent float64) error {
	if 0 <= maxPercent && maxPercent <= 100 {
		return nil
	}
	return outcome.Usagef("--max-prune is %v, and must be a percentage from 0 to 100", maxPercent)
}

// Check refuses to prune the repositories that are gone if they are more than
// one, and over maxPercent of the total that were stored before this run. So
// many vanish together when a disk is not mounted or a path is mistyped.
func Check(gone []string, total int, maxPercent float64) error {
	share := 100 * float64(len(gone)) / float64(max(total, len(gone), 1))
	if len(gone) <= 1 || share <= maxPercent {
		return nil
	}
	const shown = 5
	names := strings.Join(gone[:min(len(gone), shown)], ", ")
	if len(gone) > shown {
		names += fmt.Sprintf(" and %d more", len(gone)-shown)
	}
	return fmt.Errorf("nothing was pruned, as %d of %d repositories would go (%s); check the inputs, or allow it with --max-prune %v",
		len(gone), total, names, math.Ceil(share))
}
