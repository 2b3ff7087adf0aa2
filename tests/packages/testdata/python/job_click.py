import click
from click.testing import CliRunner


@click.group()
def tool():
    """Manages the stock."""


@tool.command()
@click.argument("name")
@click.option("--count", type=click.IntRange(1, 9), default=1, show_default=True)
@click.option("--owner", prompt=True)
def add(name, count, owner):
    click.secho(f"{count} x {name} for {owner}", fg="green")


for line in ("--help", "add --help", "add nut --count 3", "add nut --count 30"):
    result = CliRunner().invoke(tool, line, input="Ann\n")
    print(result.exit_code, result.output)
tool(["add", "bolt", "--owner", "Bo"])
