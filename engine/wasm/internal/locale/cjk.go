package locale

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/runes"
	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

// x/text cannot reorder scripts, and its lists of ideographs are old. So Chinese, Japanese
// and Korean text is respelled, in characters that x/text puts in the wanted order.

const (
	// Unassigned characters sort after all others, by number. Ideographs take their places from here on.
	firstRank = 0xF0000

	// A character that follows one of these sorts after all digits, or after all Latin letters.
	afterDigits = "9\U0010FFF0"
	afterLatin  = "ʭ\U0010FFF0"

	// A character that follows this sorts after all listed ideographs.
	unlisted = "\U0010FFF1"
)

// respellers has a function for each set of rules that needs one.
var respellers = map[string]func(text string) ([]byte, error){
	"ja":        japanese,
	"ko":        korean,
	"zh-pinyin": chinese(ranks("zh-pinyin"), unicode.Han),
	"zh-stroke": chinese(ranks("zh-stroke"), unicode.Han, unicode.Bopomofo),
}

// An ideographOrder gives a place to each ideograph, and to a few pairs in which the first has another sound.
type ideographOrder map[[2]rune]rune

func ranks(rules string) func() (ideographOrder, error) {
	return sync.OnceValues(func() (ideographOrder, error) {
		data, err := Data("collation/" + rules)
		order := ideographOrder{}
		for entry := range strings.FieldsSeq(string(data)) {
			var pair [2]rune
			copy(pair[:], []rune(entry))
			order[pair] = firstRank + rune(len(order)) //nolint:gosec // a list has under 65,000
		}
		return order, err
	})
}

// spell appends the first character of the text if it is listed, or is of the scripts.
func (o ideographOrder) spell(out []byte, text, prefix string, scripts ...*unicode.RangeTable) []byte {
	r, size := utf8.DecodeRuneInString(text)
	if r < '⺀' {
		return append(out, text[:size]...)
	}
	next, _ := utf8.DecodeRuneInString(text[size:])
	plain, _ := utf8.DecodeRuneInString(norm.NFKC.String(text[:size]))
	for _, pair := range [][2]rune{{r, next}, {r}, {plain}} {
		if rank, ok := o[pair]; ok {
			return utf8.AppendRune(append(out, prefix...), rank)
		}
	}
	if unicode.In(r, scripts...) && unicode.Is(unicode.Lo, r) {
		out = append(out, prefix+unlisted...)
		if !unicode.Is(unicode.Han, r) {
			out = append(out, unlisted...)
		}
	}
	return utf8.AppendRune(out, r)
}

func chinese(load func() (ideographOrder, error), first ...*unicode.RangeTable) func(string) ([]byte, error) {
	return func(text string) (out []byte, err error) {
		order, err := load()
		for at := range text {
			out = order.spell(out, text[at:], afterDigits, first...)
		}
		return out, err
	}
}

// korean puts Hangul first. x/text sorts most ideographs with the syllable that they are read as.
func korean(text string) (out []byte, _ error) {
	for _, r := range norm.NFC.String(text) {
		if unicode.In(r, unicode.Hangul, unicode.Han) && unicode.Is(unicode.Lo, r) {
			out = append(out, afterDigits...)
		}
		out = utf8.AppendRune(out, r)
	}
	return out, nil
}

const (
	toKatakana = 'ア' - 'あ'
	vowels     = "あいうえお"
	smallKana  = "ぁぃぅぇぉっゃゅょゎゕゖ"
)

// kanaRows has the hiragana that end in each of vowels.
var kanaRows = [...]string{"ぁあかゕさたなはまゃやらゎわ", "ぃいきしちにひみりゐ", "ぅうくすっつぬふむゅゆる", "ぇえけゖせてねへめれゑ", "ぉおこそとのほもょよろを"}

var kanji = ranks("ja")

// japanese follows JIS X 4061. Katakana are the same as hiragana, a length mark stands for
// the vowel before it, and an iteration mark for the kana before it.
func japanese(text string) (out []byte, err error) {
	order, err := kanji()
	fold := runes.If(runes.Predicate(func(r rune) bool { return !strings.ContainsRune("ｰﾞﾟ", r) }), width.Fold, nil) // CLDR keeps these marks apart
	text = norm.NFD.String(fold.String(text))
	var last rune
	var lastWasKatakana bool
	for at, r := range text {
		isKatakana := r >= 'ァ' && r <= 'ヶ' || r == 'ヽ'
		if isKatakana {
			r -= toKatakana
		}
		if r == 'ゝ' && isKatakana != lastWasKatakana {
			last = 0
		}
		spelled := spellKana(r, last)
		if r != '\u3099' && r != '\u309a' { // the marks of voicing
			last, lastWasKatakana = r, isKatakana
		}
		switch {
		case spelled != 0:
			out = utf8.AppendRune(append(out, afterLatin...), spelled)
		case r == 'ゝ':
			out = utf8.AppendRune(out, r)
		default:
			out = order.spell(out, text[at:], afterLatin, unicode.Han)
		}
	}
	return out, err
}

// spellKana returns 0 for anything but kana. The forms of a letter must sort as length mark, small, iteration
// mark and large, and x/text sorts them as small hiragana, hiragana, small katakana and katakana.
func spellKana(r, last rune) rune {
	isKana := func(r rune) bool { return r >= 'ぁ' && r <= 'ゖ' }
	switch {
	case r == 'ー':
		for i, row := range kanaRows {
			if strings.ContainsRune(row, last) {
				return []rune(vowels)[i] - 1
			}
		}
	case r == 'ゝ' && isKana(last):
		if last = large(last); strings.ContainsRune(vowels, last) {
			return last - 1 + toKatakana
		}
		return last
	case strings.ContainsRune(vowels, r+1):
		return r + 1
	case strings.ContainsRune(smallKana, r):
		return r
	case isKana(r):
		return r + toKatakana
	}
	return 0
}

func large(kana rune) rune {
	if at := strings.IndexRune(smallKana, kana); at >= 0 {
		return []rune("あいうえおつやゆよわかけ")[at/utf8.RuneLen(kana)]
	}
	return kana
}
