# A search skips the places where a pattern's first character cannot match. match() does not.
import re

TEXT = "ab 12,\u0663\u0664 _x9\x1c\t\xe9t\xe9 7"
PATTERNS = r"\d+ (\d{1,2}), \b\w+\b \s+ \S* (\d*)x [\w,]+\s [^\d\s]+ \D\d \B[\d_] ((\W))+?\w \w+9 .*t \d+$ \d+|b".split()

for source in PATTERNS:
    for flags in 0, re.ASCII, re.IGNORECASE:
        pattern = re.compile(source, flags)
        for text in TEXT, TEXT.encode("ascii", "ignore").decode():
            for start in range(len(text) + 1):
                attempts = (pattern.match(text, at) for at in range(start, len(text) + 1))
                expected, found = next(filter(None, attempts), None), pattern.search(text, start)
                assert (found and found.regs) == (expected and expected.regs), (source, flags, start)
    print(source, ascii(re.findall(source, TEXT)))

for category in r"\d", r"\s", r"\w":
    for flags in 0, re.ASCII:
        print([code for code in range(130) if re.match(category, chr(code), flags)])
