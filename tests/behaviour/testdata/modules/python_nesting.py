import ast
import threading


def parse_deeply():
    for opening, closing in ("()", "[]", ("f(", ")"), ("{1:", "}")):
        print(type(ast.parse(opening * 180 + "1" + closing * 180).body[0].value).__name__)
    for source in ("(" * 300, "-" * 10_000 + "1", "lambda:" * 10_000 + "1"):
        try:
            ast.parse(source)
        except (SyntaxError, MemoryError) as error:
            print(type(error).__name__)


parse_deeply()
thread = threading.Thread(target=parse_deeply)
thread.start()
thread.join()
