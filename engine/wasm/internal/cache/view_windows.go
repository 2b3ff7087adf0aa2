package cache

import (
	"io"
	"os"
)

// pour writes all of f to w. A mapping would keep others from removing the file.
func pour(w io.Writer, f *os.File) (int64, error) { return io.Copy(w, f) }
