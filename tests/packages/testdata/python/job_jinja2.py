from jinja2 import DictLoader, Environment

pages = {
    "base": "<h1>{% block title %}{% endblock %}</h1>{% block body %}{% endblock %}",
    "stock": """{% extends 'base' %}{% block title %}{{ title | title }}{% endblock %}{% block body %}
{% for kind, parts in parts | groupby('kind') %}{{ loop.index }}. {{ kind }}: {{ parts | sum('price') | round(2) }} {{ parts | tojson }}
{% endfor %}{% endblock %}""",
}
parts = [{"kind": "<nut>", "price": 0.1}, {"kind": "bolt", "price": 2}, {"kind": "<nut>", "price": 0.2}]
print(Environment(loader=DictLoader(pages), autoescape=True).get_template("stock").render(title="nuts & bolts", parts=parts))
