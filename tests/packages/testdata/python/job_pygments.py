from pygments import formatters, highlight, lexers

for name, code in (("a.py", "def f(x): return f'{x:>3}'  # ok"), ("a.go", "func main() { x := `s` }"), ("a.sql", "select 1 from t")):
    print(highlight(code, lexers.get_lexer_for_filename(name), formatters.HtmlFormatter()))
