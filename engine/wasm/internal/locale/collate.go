package locale

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"
)

// Order says how to sort, in the words of Intl.Collator.
type Order struct {
	// Rules is a key of tailorings.
	Rules string
	// Sensitivity is base, accent, case or variant.
	Sensitivity string

	UpperFirst, Numeric, IgnorePunctuation bool
}

// tailorings gives the tag under which x/text has each set of rules.
// It has Norwegian only under nn.
var tailorings = map[string]string{
	"root": "und", "cs": "cs", "da": "da", "es": "es", "fi": "fi", "nb": "nn", "no": "nn", "pl": "pl",
	"ru": "und", "sv": "sv", "fr-CA": "fr-CA-u-kb-true", "de-phonebk": "de-u-co-phonebk",
	"ja": "und", "ko": "ko", "zh-pinyin": "zh", "zh-stroke": "zh",
}

// A Collator keeps state while it works, so each is lent to one caller at a time.
var collators = sync.OnceValue(func() map[string]*sync.Pool {
	pools := map[string]*sync.Pool{}
	for rules, name := range tailorings {
		pools[rules] = &sync.Pool{New: func() any {
			return &sorter{Collator: collate.New(language.MustParse(name)), known: map[rune]bool{}}
		}}
	}
	return pools
})

type sorter struct {
	*collate.Collator
	buffer collate.Buffer
	known  map[rune]bool
}

// Key returns bytes that compare as text does in the order.
func (o Order) Key(text []byte) ([]byte, error) {
	pool := collators()[o.Rules]
	if pool == nil {
		return nil, fmt.Errorf("there are no collation rules named %.32q", o.Rules)
	}
	s := pool.Get().(*sorter)
	defer pool.Put(s)
	if o.Numeric {
		text = digitRuns().ReplaceAllFunc(bytes.Map(narrowDigit, text), withLength)
	}
	if o.IgnorePunctuation {
		text = bytes.Map(dropPunctuation, text)
	}
	text = s.placeEmoji(text)
	spelled := text
	if respell := respellers[o.Rules]; respell != nil {
		var err error
		if spelled, err = respell(string(text)); err != nil {
			return nil, err
		}
	}
	s.buffer.Reset()
	letters, accents, variants := levels(s.Key(&s.buffer, spelled))
	if o.Rules == "ru" {
		letters = cyrillicFirst(letters)
	}

	parts := [][]byte{letters}
	switch o.Sensitivity {
	case "base":
	case "accent":
		parts = append(parts, accents)
	case "case":
		parts = append(parts, cases(text, o.UpperFirst))
	case "variant":
		parts = append(parts, accents)
		if o.UpperFirst {
			parts = append(parts, cases(text, true))
		}
		parts = append(parts, variants)
	default:
		return nil, fmt.Errorf("there is no sensitivity named %.32q", o.Sensitivity)
	}
	return bytes.Join(parts, []byte{0, 0}), nil
}

var digitRuns = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d+`) })

func narrowDigit(r rune) rune {
	if r >= '０' && r <= '９' {
		return r - '０' + '0'
	}
	return r
}

// withLength gives a number a prefix that makes a longer one sort later.
func withLength(digits []byte) []byte {
	digits = bytes.TrimLeft(digits, "0")
	length := strconv.Itoa(len(digits))
	return fmt.Appendf(nil, "%d%s%s", len(length), length, digits)
}

func dropPunctuation(r rune) rune {
	if unicode.IsPunct(r) || unicode.IsSpace(r) {
		return -1
	}
	return r
}

// placeEmoji puts a neighbour that x/text knows before each emoji that it does
// not, so that these sort among the symbols and not after every letter.
func (s *sorter) placeEmoji(text []byte) []byte {
	const first, lastPictograph, supplement, last = 0x1F300, 0x1F5FF, 0x1F900, 0x1FAFF
	isEmoji := func(r rune) bool { return r >= first && r <= last }
	if !bytes.ContainsFunc(text, isEmoji) {
		return text
	}
	var placed []byte
	for _, r := range string(text) {
		if isEmoji(r) {
			neighbour := r
			if r >= supplement {
				neighbour = lastPictograph
			}
			for neighbour > first && !s.knows(neighbour) {
				neighbour--
			}
			if neighbour != r {
				placed = utf8.AppendRune(placed, neighbour)
			}
		}
		placed = utf8.AppendRune(placed, r)
	}
	return placed
}

// knows reports whether the tables have r. Other runes get long weights made from their numbers.
func (s *sorter) knows(r rune) bool {
	known, ok := s.known[r]
	if !ok {
		s.buffer.Reset()
		known = weightSize(s.KeyFromString(&s.buffer, string(r))[0]) == 2
		s.known[r] = known
	}
	return known
}

// weightSize is the size of the primary weight that starts with the byte.
func weightSize(first byte) int { return 2 + int(first>>7) }

// levels splits a key of x/text, in which two zero bytes end a level.
func levels(key []byte) (primary, secondary, tertiary []byte) {
	i := 0
	for key[i] != 0 || key[i+1] != 0 {
		i += weightSize(key[i])
	}
	j := i + 2
	for key[j] != 0 || key[j+1] != 0 {
		j += 2
	}
	return key[:i], key[i+2 : j], key[j+2:]
}

// cases gives one weight to each letter, since x/text has no level for case alone.
func cases(text []byte, upperFirst bool) (weights []byte) {
	for _, r := range norm.NFKD.String(string(text)) {
		if !unicode.IsLetter(r) {
			continue
		}
		weight := byte(1)
		if unicode.IsUpper(r) != upperFirst {
			weight = 2
		}
		weights = append(weights, weight)
		if strings.ContainsRune("ßẞæÆœŒ", r) {
			weights = append(weights, weight)
		}
	}
	return weights
}

// scriptStarts holds the weights of the first Latin, Cyrillic and Georgian letters.
var scriptStarts = sync.OnceValue(func() (starts [3][]byte) {
	for i, letter := range []string{"a", "а", "ა"} {
		starts[i], _, _ = levels(collate.New(language.Und).KeyFromString(new(collate.Buffer), letter))
	}
	return starts
})

// cyrillicFirst moves Cyrillic before the other scripts, as Russian does.
func cyrillicFirst(weights []byte) (moved []byte) {
	starts := scriptStarts()
	for len(weights) > 0 {
		weight := weights[:weightSize(weights[0])]
		cyrillic := bytes.Compare(weight, starts[1]) >= 0 && bytes.Compare(weight, starts[2]) < 0
		group := byte(2)
		if cyrillic || bytes.Compare(weight, starts[0]) < 0 {
			group = 1
		}
		moved = append(append(moved, group), weight...)
		weights = weights[len(weight):]
	}
	return moved
}
