"""Ordinary jobs on text and files. The project is CPython's own source."""

import ast
import difflib
import fnmatch
import hashlib
import html
import io
import os
import re
import string
import textwrap
import tokenize
from collections import Counter, defaultdict
from html.parser import HTMLParser
from pathlib import Path

ROOT = Path("/project")
PAGES = sorted((ROOT / "Doc/library").glob("*.rst"))


def vocabulary() -> None:
    """Counts words and pairs of them, and finds anagrams."""
    words: Counter[str] = Counter()
    follows: dict[str, list[str]] = {}
    for page in PAGES[::8]:
        last = ""
        for word in page.read_text().lower().split():
            word = word.strip(string.punctuation)
            if word.isalpha():
                words[word] += 1
                follows.setdefault(last, []).append(word)
                last = word
    anagrams = defaultdict(set)
    for word in words:
        anagrams["".join(sorted(word))].add(word)
    for word, count in sorted(words.items(), key=lambda item: (-item[1], item[0])):
        print(f"{word.title():<20} {count:>6} {len(follows.get(word, ()))} {word[::-1].upper()}")


def outline() -> None:
    """Reads the manual line by line for its directives and references."""
    directive = re.compile(r"\s*\.\. (?P<kind>[\w:]+):: (?P<name>[\w.]+)(?:\((?P<rest>.*)\))?")
    role = re.compile(r":(\w+):`[~!]?([^`<]+)`")
    kinds: dict[str, int] = defaultdict(int)
    targets = set()
    for page in PAGES[::3]:
        with open(page, encoding="utf-8") as lines:
            for number, line in enumerate(lines, 1):
                if found := directive.match(line):
                    kinds[found["kind"]] += 1
                    rest = [
                        part.strip().partition("=")[0] for part in (found["rest"] or "").split(",")
                    ]
                    print(page.stem, number, found.group("name"), "|".join(rest))
                elif "`" in line:
                    targets.update(role.findall(line))
                elif not line.startswith(" ") and line.rstrip().endswith((".", ":")):
                    kinds[line.split(None, 1)[0]] += 1
    print(len(targets), sorted(kinds.values())[-5:])


def rewrite() -> None:
    """Turns pages into HTML, parses that, and compares it with the original."""
    for page in PAGES[:60:5]:
        text = re.sub(r"``(.+?)``", r"<code>\1</code>", html.escape(page.read_text()))
        text = re.sub(r"\*(\w+)\*", lambda found: "<em>" + found[1].capitalize() + "</em>", text)
        body = ""
        for paragraph in re.split(r"\n\s*\n", text):
            body += '<p class="{}">{}</p>\n'.format(
                "text", textwrap.fill(paragraph.replace("\t", " "))
            )
        HTMLParser().feed(body)
        old = page.read_text().splitlines()
        Path(f"/tmp/{page.stem}.diff").write_text(
            "\n".join(difflib.unified_diff(old, text.splitlines()))
        )


def survey() -> None:
    """Looks through the tree for large, recent and repeated files."""
    sizes: dict[str, list[int]] = defaultdict(list)
    digests = {}
    for folder, folders, names in os.walk(ROOT):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in names:
            path = os.path.join(folder, name)
            sizes[os.path.splitext(name)[1]].append(os.path.getsize(path))
            if fnmatch.fnmatch(name, "*.h"):
                with open(path, "rb") as file:
                    data = file.read()
                digests[hashlib.md5(data).hexdigest()] = (
                    os.path.relpath(path, ROOT),
                    data.count(b"\n"),
                )
    for path in map(str, (ROOT / "Lib").rglob("__init__.py")):
        print(
            Path(path).parent.name,
            Path(path).stat().st_size,
            "import" in Path(path).read_text("latin-1"),
        )


def lint() -> None:
    """Walks the syntax and the tokens of some modules."""
    for path in sorted((ROOT / "Lib").glob("s*.py"))[:8]:
        source = path.read_text()
        tree = ast.parse(source)
        names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        tokens = Counter(
            token.type for token in tokenize.generate_tokens(io.StringIO(source).readline)
        )
        print(path.name, len(names), tokens.most_common(3), len(ast.unparse(tree)))


for job in (vocabulary, outline, rewrite, survey, lint):
    job()
