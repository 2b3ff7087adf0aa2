import datetime
import hashlib
import zipfile

import xlsxwriter

with xlsxwriter.Workbook("report.xlsx") as book:
    book.set_properties({"created": datetime.datetime(2040, 1, 1)})
    sheet = book.add_worksheet("Größe")
    sheet.write_column("A1", [n * 2**33 / 7 for n in range(50)], book.add_format({"num_format": "0.00"}))
    sheet.write_formula("B1", "=SUM(A:A)")
    sheet.conditional_format("A1:A50", {"type": "data_bar"})
with zipfile.ZipFile("report.xlsx") as archive:
    for name in archive.namelist():
        print(name, hashlib.sha256(archive.read(name)).hexdigest())
