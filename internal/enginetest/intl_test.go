package enginetest

import "testing"

func TestIntlRefusesByName(t *testing.T) {
	for _, c := range []struct{ refused, name, permitted, want string }{
		{`1.5.toLocaleString("ja-JP")`, "locale ja-JP", `1.5.toLocaleString("de-DE")`, "1,5"},
		{`1.5.toLocaleString(["ja", "de"])`, "locale ja", `1.5.toLocaleString(["de", "ja"])`, "1,5"},
		{`1.5.toLocaleString("en-u-nu-arab")`, "numbering system arab", `1.5.toLocaleString("en-u-nu-latn")`, "1.5"},
		{`Intl.DateTimeFormat("en", {calendar: "hebrew"})`, "calendar hebrew", `Intl.DateTimeFormat("en", {calendar: "gregory"}).format(0)`, "1/1/1970"},
		{`Intl.Collator("es", {collation: "trad"})`, "collation trad", `Intl.Collator("es").compare("ñ", "o")`, "-1"},
		{`"a".repeat(300000).localeCompare("b")`, "300000 bytes", `"a".repeat(200000).localeCompare("b")`, "-1"},
		{`new Intl.Segmenter()`, "Intl.Segmenter", `new Intl.PluralRules().select(1)`, "one"},
	} {
		t.Run(c.name, func(t *testing.T) {
			wantFailure(t, js(c.refused), c.name)
			wantOutput(t, js("console.log("+c.permitted+")"), c.want+"\n")
		})
	}
}

func TestIntlTakesItsDefaultFromTheEnvironment(t *testing.T) {
	req := js("console.log(1234.5.toLocaleString())")
	req.Policy.Env = map[string]string{"LANG": "de_DE.UTF-8"}
	wantOutput(t, req, "1.234,5\n")
	req.Policy.Env["LC_ALL"] = "C.UTF-8"
	wantOutput(t, req, "1,234.5\n")
	req.Policy.Env["LC_ALL"] = "ja_JP.UTF-8"
	wantFailure(t, req, "locale ja-JP, which LC_ALL or LANG names")
}
