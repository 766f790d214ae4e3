// Package validate checks the values of options, and names a wrong one by its flag.
package validate

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

// An Error is a fault in the value of one flag.
type Error struct {
	Flag string // Its long name, without dashes.
	Err  error
}

func (e *Error) Error() string { return "--" + e.Flag + ": " + e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// A Checker keeps the first fault that it is told of, so that a list of checks
// reads without a branch after each. The zero value is ready.
type Checker struct{ err error }

// Err returns the first fault, or nil.
func (c *Checker) Err() error { return c.err }

// Flag notes err, if there is one, as a fault of a flag.
func (c *Checker) Flag(flag string, err error) {
	if err != nil && c.err == nil {
		c.err = &Error{Flag: flag, Err: err}
	}
}

// Forbid notes a fault, in the words given, if wrong is true.
func (c *Checker) Forbid(wrong bool, why string) {
	if wrong && c.err == nil {
		c.err = errors.New(why)
	}
}

// OneOf checks that a flag's value is among some choices.
func (c *Checker) OneOf(flag, value string, choices ...string) {
	if !slices.Contains(choices, value) {
		last := len(choices) - 1
		c.Flag(flag, fmt.Errorf("%q is not %s or %s", value, strings.Join(choices[:last], ", "), choices[last]))
	}
}

// NotNegative checks that a flag's value is 0 or more.
func (c *Checker) NotNegative(flag string, value float64) {
	if !(value >= 0) { // NaN is not either.
		c.Flag(flag, fmt.Errorf("%v is not 0 or more", value))
	}
}

// UpTo checks that a flag's value is from 0 to most.
func (c *Checker) UpTo(flag string, value, most float64) {
	c.NotNegative(flag, value)
	if value > most {
		c.Flag(flag, fmt.Errorf("%v is over %v", value, most))
	}
}

// Date returns the date that a flag gives.
func (c *Checker) Date(flag, text string) time.Time {
	date, err := time.Parse(time.DateOnly, text)
	if err != nil {
		c.Flag(flag, fmt.Errorf("%q is not a date such as 2024-01-31", text))
	}
	return date
}

// Regexp returns an expression that matches where any of a flag's patterns
// does, or nil if it has none.
func (c *Checker) Regexp(flag string, patterns ...string) *regexp.Regexp {
	var parts []string
	for _, pattern := range patterns {
		if pattern != "" {
			_, err := regexp.Compile(pattern)
			c.Flag(flag, err)
			parts = append(parts, "(?:"+pattern+")")
		}
	}
	if parts == nil {
		return nil
	}
	joined, err := regexp.Compile(strings.Join(parts, "|"))
	c.Flag(flag, err)
	return joined
}
