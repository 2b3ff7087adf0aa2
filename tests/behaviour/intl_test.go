package behaviour

import "testing"

func TestIntlRefusesByName(t *testing.T) {
	segments := func(granularity, text string) string {
		return `[...new Intl.Segmenter("en", {granularity: "` + granularity + `"}).segment(` + text + `)].length`
	}
	for _, c := range []struct{ refused, name, permitted, want string }{
		{`1.5.toLocaleString("hi-IN")`, "locale hi-IN", `1.5.toLocaleString("de-DE")`, "1,5"},
		{`1.5.toLocaleString(["hi", "de"])`, "locale hi", `1.5.toLocaleString(["de", "hi"])`, "1,5"},
		{`1.5.toLocaleString("en-u-nu-arab")`, "numbering system arab", `1.5.toLocaleString("en-u-nu-latn")`, "1.5"},
		{`Intl.DateTimeFormat("en", {calendar: "hebrew"})`, "calendar hebrew", `Intl.DateTimeFormat("en", {calendar: "gregory"}).format(0)`, "1/1/1970"},
		{`Intl.Collator("es", {collation: "trad"})`, "collation trad", `Intl.Collator("es").compare("ñ", "o")`, "-1"},
		{`"a".repeat(300000).localeCompare("b")`, "300000 bytes", `"a".repeat(200000).localeCompare("b")`, "-1"},
		{`Intl.DateTimeFormat("th")`, "calendar buddhist", `Intl.DateTimeFormat("th-u-ca-gregory").format(0)`, "1/1/1970"},
		{`Intl.Collator("th")`, "collation of the locale th", `Intl.Collator("zh").compare("啊", "一")`, "-1"},
		{`Intl.Collator("ko", {usage: "search"})`, "searching in ko", `Intl.Collator("ko").compare("가", "a")`, "-1"},
		{`new Intl.DisplayNames("hi", {type: "region"})`, "locale hi", `new Intl.Locale("hi").maximize().region`, "IN"},
		{`Intl.supportedValuesOf("currency")`, "Intl.supportedValuesOf", `Intl.getCanonicalLocales("iw")[0]`, "he"},
		{segments("word", `"今日は"`), "words of Chinese, Japanese", segments("grapheme", `"今日は"`), "3"},
		{segments("word", `"a".repeat(40000)`), "over 32768 characters", segments("word", `"a".repeat(30000)`), "1"},
		{segments("sentence", `"A." + " ".repeat(2000)`), "over 1000 characters in a row", segments("sentence", `"A." + " ".repeat(900)`), "1"},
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
	req.Policy.Env["LC_ALL"] = "hi_IN.UTF-8"
	wantFailure(t, req, "locale hi-IN, which LC_ALL or LANG names")
}

// The expected times are those of the C library. Node ignores such a TZ.
func TestDateFollowsTheRulesInTZ(t *testing.T) {
	req := js(`
		const times = ['01-15T12:00', '03-31T00:59', '03-31T01:00', '10-27T00:59', '10-27T01:00'];
		console.log(times.map((time) => new Date('2024-' + time + 'Z').toLocaleTimeString('de', { timeStyle: 'short' })).join(' '));
	`)
	for setting, want := range map[string]string{
		"CET-1CEST,M3.5.0,M10.5.0/3":           "13:00 01:59 03:00 02:59 02:00\n",
		"<+1030>-10:30<+11>-11,M10.1.0,M4.1.0": "23:00 11:59 12:00 11:59 12:00\n",
		"AAA0BBB,J90/1,300/2":                  "12:00 00:59 02:00 01:59 01:00\n",
		"AAA5BBB":                              "07:00 20:59 21:00 20:59 21:00\n",
		"UTC+3":                                "09:00 21:59 22:00 21:59 22:00\n",
	} {
		req.Policy.Env = map[string]string{"TZ": setting}
		wantOutput(t, req, want)
	}
}
