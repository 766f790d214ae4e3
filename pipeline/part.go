package pipeline

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
)

// A part is the k-th of n sets of repositories.
type part struct{ k, n uint64 }

func parsePart(text string) (part, error) {
	if text == "" {
		return part{k: 1, n: 1}, nil
	}
	before, after, _ := strings.Cut(text, "/")
	k, kErr := strconv.ParseUint(before, 10, 32)
	n, nErr := strconv.ParseUint(after, 10, 32)
	if kErr != nil || nErr != nil || k < 1 || k > n {
		return part{}, fmt.Errorf("%q is not K/N with K from 1 to N, such as 2/8", text)
	}
	return part{k: k, n: n}, nil
}

// has depends on the name alone, so machines agree without talking.
func (p part) has(repo string) bool {
	sum := sha256.Sum256([]byte(repo))
	return binary.BigEndian.Uint64(sum[:])%p.n == p.k-1
}
