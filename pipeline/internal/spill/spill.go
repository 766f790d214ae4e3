// Package spill keeps data that may not fit in memory in temporary files.
package spill

import "os"

// Create returns an empty file in the temporary folder, which the caller gives
// to [Discard]. On Unix the file has no name, so not even a killed process leaves it behind.
func Create() (*os.File, error) {
	file, err := os.CreateTemp("", "tandem-")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(file.Name()) // Windows refuses while the file is open.
	return file, nil
}

// Discard closes and deletes a file that [Create] returned.
func Discard(file *os.File) {
	file.Close()
	_ = os.Remove(file.Name())
}
