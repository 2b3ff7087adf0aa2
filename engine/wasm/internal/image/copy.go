package image

import "io"

// Copy returns an image that no change to a named file can reach, or img itself
// where the OS has no way to make one. It fails if img's file has been truncated,
// in which case to touch img or a memory made from it would kill the process.
func (img *Image) Copy() (*Image, error) {
	if img.file == nil {
		return img, nil
	}
	size := int64(len(img.data))
	if private := anonymousFile(nil); private != nil {
		if _, err := io.CopyN(private, io.NewSectionReader(img.file, 0, size), size); err == nil {
			return fromFile(private, img.start)
		}
		_ = private.Close()
	}
	if _, err := img.file.ReadAt(make([]byte, 1), size-1); err != nil {
		return nil, err
	}
	return img, nil
}
