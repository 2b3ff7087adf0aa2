import datetime

from openpyxl import Workbook, load_workbook
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font

book = Workbook()
sheet = book.active
sheet.append(["day", "item", "amount"])
for n in range(1, 200):
    sheet.append([datetime.date(2040, 1, 1) + datetime.timedelta(n), f"größe {n}", n * 2**33 / 7])
sheet["D1"], sheet["A1"].font = "=SUM(C:C)", Font(bold=True)
chart = BarChart()
chart.add_data(Reference(sheet, min_col=3, min_row=1, max_row=9))
sheet.add_chart(chart, "F2")
book.save("report.xlsx")

sheet = load_workbook("report.xlsx").active
print(sheet.dimensions, sheet["A1"].font.b, sheet["D1"].value, list(sheet.values)[-2:])
