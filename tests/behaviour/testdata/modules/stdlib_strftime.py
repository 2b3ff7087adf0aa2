import logging
import time
from datetime import UTC, datetime

for moment in (datetime(2024, 3, 5, 7, 8, 9, tzinfo=UTC), datetime(2009, 12, 31, 0, 0, tzinfo=UTC)):
    for letter in "aAbBcCdDeFgGhHIjklmMpPrRSTuUVwWxXyYZ":
        print([moment.strftime(f"%{flag}{letter}") for flag in ("", "-", "_", "0", "^", "#", "7", "_7", "-7", "07")])
    for template in ("%l:%M %P", "100%", "%Q é %d", "%%k %k", "%Ey %Od", "%k %f %z %:z", ""):
        print(repr(moment.strftime(template)))
    print(f"{moment:%b %-d, %l%P}", moment.date().strftime("%^b"), moment.time().strftime("%k"))
print(time.strftime("%k|%s", time.localtime(86400)), len(time.strftime("%P")))
print(len(logging.Formatter(datefmt="%l%P").formatTime(logging.makeLogRecord({}), "%l%P")))
