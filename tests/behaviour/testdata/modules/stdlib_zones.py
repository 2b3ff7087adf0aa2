import os, time, zoneinfo
from datetime import datetime, timezone

print({"Europe/Paris", "UTC", "US/Pacific"} <= zoneinfo.available_timezones())
for name in "US/Pacific", "Australia/Lord_Howe", "Asia/Kolkata":
    zone = zoneinfo.ZoneInfo(name)
    print([datetime(year, 7, 1, tzinfo=timezone.utc).astimezone(zone).isoformat() for year in (1975, 2024, 2100)])
print(datetime(2024, 11, 3, 1, 30, fold=1, tzinfo=zoneinfo.ZoneInfo("America/New_York")).tzname())
try:
    zoneinfo.ZoneInfo("Mars/Olympus")
except zoneinfo.ZoneInfoNotFoundError as error:
    print(error)
for name in "Europe/Berlin", "EST5EDT,M3.2.0,M11.1.0":
    os.environ["TZ"] = name
    time.tzset()
    print(time.tzname, time.strftime("%F %T %Z", time.localtime(2**32)), datetime(2040, 7, 1).timestamp())
