package debs

import (
	_ "embed"
	"path"
	"slices"
	"strings"
	"sync"
)

//go:embed science.txt
var sciencePins string

// Science returns the packages of the science pack.
func Science() Set { return science() }

var science = sync.OnceValue(func() Set {
	set, err := ParsePins(sciencePins)
	if err != nil {
		panic("science.txt is damaged: " + err.Error())
	}
	set.Keep = inSciencePack
	return set
})

func inSciencePack(name string) bool {
	within := func(folder string) bool { return strings.HasPrefix(name, folder) }
	switch {
	case strings.Contains(name, "/baseline_images/"):
		return false
	case within("usr/lib/arm-linux-gnueabi/"):
		return strings.Contains(path.Base(name), ".so.")
	case within("usr/share/doc/"):
		return path.Base(name) == "copyright"
	}
	return slices.ContainsFunc([]string{"usr/lib/python3/dist-packages/", "usr/share/matplotlib/", "etc/matplotlibrc"}, within)
}
