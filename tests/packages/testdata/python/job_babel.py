from datetime import datetime

from babel import dates, numbers

when = datetime(2025, 3, 9, 14, 30)
for locale in ("en_US", "de_DE", "ja_JP", "ar_EG"):
    print(dates.format_datetime(when, "long", dates.get_timezone("Europe/Paris"), locale))
    print(numbers.format_currency(12345678901.5, "EUR", locale=locale))
