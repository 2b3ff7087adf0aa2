for encoding, text in {
    "cp1251": "привет", "koi8-r": "привет", "iso8859-15": "5 €", "mac-roman": "café", "cp850": "café",
    "shift_jis": "日本語", "euc-kr": "한국어", "gb18030": "中文", "big5": "中文", "iso2022_jp": "日本語",
    "utf-16": "a😀", "utf-32-be": "a😀", "utf-7": "é", "idna": "bücher.example", "unicode_escape": "é\n",
}.items():
    data = text.encode(encoding)
    print(encoding, data.hex(), data.decode(encoding) == text)
