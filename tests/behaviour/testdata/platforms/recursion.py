# Recursion that stays in C is a RecursionError, however large the processor's stack frames are.
import copy, json, marshal, pickle


def nested(wrap):
    value = None
    for _ in range(30000):
        value = wrap(value)
    return value


class Endless:
    def __getattr__(self, name):
        return self.other

    def __repr__(self):
        return repr([self.__class__()])


lists, dicts = nested(lambda inner: [inner]), nested(lambda inner: {"k": inner})
for name, way in {
    "repr": lambda: repr(dicts),
    "compare": lambda: lists == nested(lambda inner: [inner]),
    "dumps": lambda: json.dumps(dicts),
    "loads": lambda: json.loads("[" * 30000),
    "pickle": lambda: pickle.dumps(lists),
    "marshal": lambda: marshal.dumps(lists),
    "copy": lambda: copy.deepcopy(lists),
    "isinstance": lambda: isinstance(1, nested(lambda inner: (inner,))),
    "getattr": lambda: Endless().x,
    "special method": lambda: repr(Endless()),
    "compile": lambda: compile("1" + "+1" * 30000, "sum", "eval"),
}.items():
    try:
        way()
        print(name, "returned")
    except (RecursionError, ValueError) as error:
        print(name, type(error).__name__)
