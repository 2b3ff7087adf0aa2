from dateutil import parser, relativedelta, rrule, tz

start = parser.parse("31 Jan 2040 5pm").replace(tzinfo=tz.gettz("America/New_York"))
print(start + relativedelta.relativedelta(months=1), start.astimezone(tz.gettz("Asia/Kolkata")))
print([str(day) for day in rrule.rrule(rrule.MONTHLY, count=3, byweekday=rrule.FR(-1), dtstart=start)])
