from rich.console import Console
from rich.markdown import Markdown
from rich.progress import track
from rich.table import Table

console = Console(width=50, force_terminal=True, color_system="standard")
table = Table("Item", "Count", title="Stock")
table.add_row("[bold]ねじ[/]", "12")
console.print(table, Markdown("# Notes\n\n* one `two`"), {"sizes": [1, 2.5, None]})
print(sum(track(range(5), console=Console(stderr=True))))
