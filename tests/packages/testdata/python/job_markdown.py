import markdown

text = "[TOC]\n\n# Größe\n\n| a | b |\n|---|--:|\n| 1 | *2* |\n\n```python\nprint(1)\n```\n\nA note[^1].\n\n[^1]: Here."
print(markdown.markdown(text, extensions=["extra", "toc", "codehilite"]))
