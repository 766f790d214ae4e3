package prune

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

// WhyHidden returns an error if a file that is not among the inputs may only be out
// of sight. That is so if the way to it ends in a folder that is unreadable or empty,
// as a mount point is without its disk, or in a link to nothing.
func WhyHidden(file string) error {
	for dir := filepath.Dir(file); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(dir); err == nil {
			return checkFolder(dir)
		}
	}
	return nil
}

// WhyCloneHidden is [WhyHidden] for the clone of this name, which a search of
// folder did not find. Any link may hide a clone, since the search follows none.
func WhyCloneHidden(folder, name string) error {
	places := []string{name + ".git"}
	for place := name; place != path.Dir(place); place = path.Dir(place) {
		places = append(places, place)
	}
	for _, place := range places {
		dir := filepath.Join(folder, filepath.FromSlash(place))
		info, err := os.Lstat(dir)
		if err != nil {
			continue
		}
		if err := checkFolder(dir); err != nil {
			return err
		}
		if info.Mode()&fs.ModeSymlink != 0 {
			return fmt.Errorf("%s is a link, which is not searched for clones: link each clone instead", dir)
		}
	}
	return nil
}

// checkFolder returns an error if dir, which exists, cannot show what it should hold.
func checkFolder(dir string) error {
	info, err := os.Stat(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s is a link to nothing: repair it, or remove it if its repositories are gone", dir)
	}
	if err != nil || !info.IsDir() {
		return err
	}
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	_, err = folder.Readdirnames(1)
	if errors.Is(err, io.EOF) {
		return fmt.Errorf("%s is empty: mount it, or remove it if its repositories are gone", dir)
	}
	return err
}
