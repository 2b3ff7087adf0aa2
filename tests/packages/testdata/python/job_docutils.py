from docutils.core import publish_parts

text = "Title\n=====\n\nSome *text* [#]_ and a `link <https://example.org>`_.\n\n== ==\na  b\n== ==\n\n.. [#] A note.\n"
print(publish_parts(text, writer="html5")["html_body"])
