// The flag v: set operations, nested classes, strings and properties of strings.
const SUBJECTS = ['', 'a', 'A', 'ab', 'abc', 'AB', 'b', 'k', 'K', '\u212a', '\u017f', '5', '-', '&', '\u03b4', '\u0394', '\u{1F600}', '\u{1F1F3}\u{1F1F4}',
  '1\ufe0f\u20e3', '\u{1F469}\u200d\u{1F527}', '\u{1F44D}\u{1F3FD}', '\u00a9', '\u00a9\ufe0f', '\ud83d', '\b'];
const CLASSES = String.raw`
  [] [^] [a-c] [^a-c] [[a-z]--[aeiou]] [\w--\d] [\w--[a-z]--_] [\p{L}&&\p{ASCII}] [\p{L}&&\p{Lu}&&[^A]] [[^a][^b]] [^[^a]] [[[[a]]]b]
  [\q{ab|abc|b}] [\q{}] [\q{|a}] [\q{ab|abc}--\q{ab}] [\q{ab|abc}&&\q{abc|x}] [\q{a|b}--a] [^\q{a|b}] [^\q{ab}&&a] [\q{\u{1F600}|\&}5]
  \p{Lu} \P{Lu} [^\p{Lu}] [^\P{Lu}] \w \W [\W] [^\W] \D [\p{Script=Greek}--\p{Lu}] [\-\&] [a&b] [\b] [\ud83d] [\ud83d\ude00] [\u{1F5FF}-\u{1F601}]
  \p{RGI_Emoji} \p{Basic_Emoji} \p{Emoji_Keycap_Sequence} \p{RGI_Emoji_Flag_Sequence} \p{RGI_Emoji_ZWJ_Sequence} \p{RGI_Emoji_Modifier_Sequence}
  [\p{RGI_Emoji}--\p{RGI_Emoji_Flag_Sequence}--\q{\u{1F600}}] [\p{RGI_Emoji}&&\p{Emoji_Keycap_Sequence}]
  [a--] [--a] [a&&&b] [a&&b--c] [ab--c] [a--bc] [a-c&&b] [a&&b-c] [(] [a|b] [a-] [-a] [!!] [a^^] [c-a] [\d-a] [a-\d] [a [[a] [\q{a] [\q] \q{a} [\y]
  [^\q{ab}] [^\q{}] [^[\q{ab}--\q{ab}]] \P{RGI_Emoji} [^\p{RGI_Emoji}] \p{RGI_Emojis} [\q{\d}]`.trim().split(/\s+/);

function matches(source, flags) {
  try {
    const pattern = new RegExp(`^${source}$`, flags);
    return SUBJECTS.map((subject) => Number(pattern.test(subject))).join('');
  } catch (error) {
    return error.name;
  }
}
for (const source of CLASSES) console.log(source, matches(source, 'v'));
for (const source of String.raw`[a-c] [^a-c] [k] [\q{ab|K}] \p{Lu} [^\p{Lu}] \w \W [\p{L}&&[A-C]]`.split(' ')) console.log(source, 'i', matches(source, 'iv'));
console.log(matches('\\p{Lu}', 'iu'), matches('\\p{RGI_Emoji}', 'u'), matches('a', 'uv'), matches('a', 'vv'));

// The longest string goes first, and a failure later tries the shorter ones.
console.log('abcd'.match(/[\q{a|ab|abc}]/v)[0], 'abcd'.match(/([\q{a|ab|abc}])bcd/v)[1], 'ababab'.match(/[\q{ab}]{2}/v)[0], 'aab'.match(/[\q{|a}]*b/v)[0]);
console.log('abc!'.match(/(?<=([\q{c|bc|abc}]))!/v)[1], /(?<![\q{ab}])c/v.test('abc'), /(?<=\p{RGI_Emoji}x)!/v.test('\u{1F1F3}\u{1F1F4}x!'));
const text = 'go \u{1F469}\u200d\u{1F527}\u{1F1F3}\u{1F1F4} 1';
console.log(text.match(/\p{RGI_Emoji}/gv).map((each) => each.length), text.replace(/\p{RGI_Emoji}+/gv, '*'));

// An empty match steps over a whole code point.
const empty = /(?:)/gv;
console.log('\u{1F600}'.match(empty).length, [...'\u{1F600}'.matchAll(empty)].length, '\u{1F600}a'.split(empty).length, '\u{1F600}'.replace(empty, '-'));
const all = new RegExp('a', 'yvsmigd');
console.log(all.flags, all.unicode, all.unicodeSets, /a/u.unicodeSets, RegExp.prototype.unicodeSets, all, new RegExp(all, 'u').unicode);
