// Package tz finds time zones in the embedded IANA database. It never reads the
// host's, so a script gets the same answers on every machine.
package tz

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"time"

	"github.com/ijfw/ijfw-wasm/assets"
)

// maxName bounds a zone's name or rule, in bytes.
const maxName = 128

var archive = sync.OnceValue(func() *zip.Reader {
	data, _ := assets.Zoneinfo()
	reader, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		panic("assets: zoneinfo.zip is damaged; run guest/build.sh zoneinfo: " + err.Error())
	}
	return reader
})

// zones has a loader for each name.
var zones = sync.OnceValue(func() map[string]func() (*time.Location, error) {
	index := map[string]func() (*time.Location, error){}
	for _, file := range archive().File {
		name := file.Name
		if name[0] >= 'a' { // a table, such as zone.tab
			continue
		}
		index[name] = sync.OnceValues(func() (*time.Location, error) {
			data, err := fs.ReadFile(archive(), name)
			if err != nil {
				return nil, err
			}
			return time.LoadLocationFromTZData(name, data)
		})
	}
	return index
})

// Files returns the database, laid out as /usr/share/zoneinfo is.
func Files() fs.FS { return lazyFiles{} }

// lazyFiles spares a run that names no zone the cost of indexing the archive.
type lazyFiles struct{}

func (lazyFiles) Open(name string) (fs.File, error) { return archive().Open(name) }

// Load returns the zone for a value of TZ: an IANA name, spelled exactly, or a
// POSIX rule such as "CET-1CEST,M3.5.0,M10.5.0/3". Either may follow a colon,
// and the empty name is UTC. Named zones are parsed once; rules, of which there
// is no end, are not kept. It is safe for concurrent use.
func Load(name string) (*time.Location, error) {
	name = strings.TrimPrefix(name, ":")
	if name == "" || name == "UTC" {
		return time.UTC, nil
	}
	if len(name) <= maxName {
		if load := zones()[strings.TrimPrefix(name, "/usr/share/zoneinfo/")]; load != nil {
			return load()
		}
		if location, ok := fromRule(name); ok {
			return location, nil
		}
	}
	return nil, fmt.Errorf("unknown time zone %.64q: use an IANA name such as Europe/Paris", name)
}

// fromRule makes a TZif file (RFC 8536) with no transitions and the rule as its
// footer, since that is the only place where package time reads one.
func fromRule(rule string) (*time.Location, bool) {
	const unparsed = "?" // the file's one abbreviation, which shows if the footer is ignored
	if strings.ContainsFunc(rule, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, false
	}
	const headerSize, typeCountEnd, charCountEnd, typeSize = 44, 39, 43, 6
	block := make([]byte, headerSize+typeSize)
	copy(block, "TZif2")
	block[typeCountEnd], block[charCountEnd] = 1, byte(len(unparsed)+1)
	block = append(block, unparsed+"\x00"...)
	location, err := time.LoadLocationFromTZData(rule, fmt.Appendf(nil, "%s%s\n%s\n", block, block, rule))
	if err != nil {
		return nil, false
	}
	abbreviation, _ := time.Unix(0, 0).In(location).Zone()
	return location, abbreviation != unparsed && !strings.Contains(abbreviation, "/")
}
