//go:build windows && wine

package behaviour

import _ "unsafe" // for linkname

// Go removes files with a call that Wine 8 lacks, and does not take Wine's answer
// as the cue for the older call that it uses on FAT volumes. This selects that
// call outright. It needs -ldflags=-checklinkname=0.
//
//go:linkname removeTheOlderWay internal/syscall/windows.TestDeleteatFallback
var removeTheOlderWay bool

func init() { removeTheOlderWay = true }
