package parquet

// Metadata returns the value that the file's footer has for a key, or "".
func (r *Reader) Metadata(key string) string {
	value, _ := r.file.Lookup(key)
	return value
}
