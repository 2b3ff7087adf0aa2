const { DateTime, Duration, Info, Interval } = require('luxon');
const time = DateTime.fromISO('2024-03-10T01:30', { zone: 'America/New_York', locale: 'en-US' });
console.log(time.plus({ hours: 1 }).toISO(), time.setZone('Asia/Tokyo').setLocale('de').toLocaleString(DateTime.DATETIME_FULL), time.toFormat('cccc LLL d ZZZZ'));
console.log(time.startOf('week', { useLocaleWeeks: true }).toISODate(), Info.getStartOfWeek({ locale: 'en-US' }), Info.months('long', { locale: 'fr' }).join());
console.log(Duration.fromObject({ hours: 26, minutes: 5 }).rescale().toHuman(), time.toRelative({ base: time.plus({ days: 3 }) }), Interval.after(time, { days: 2 }).toLocaleString());
