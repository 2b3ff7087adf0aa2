for (const timeZone of ['America/New_York', 'Europe/Dublin', 'asia/kolkata', 'Australia/Lord_Howe', 'Etc/GMT+5']) {
  for (const timeZoneName of ['short', 'long', 'longOffset']) {
    const format = new Intl.DateTimeFormat('en-GB', { timeZone, timeZoneName, hour: 'numeric', minute: 'numeric' });
    console.log(format.resolvedOptions().timeZone, format.format(1704067200000), format.format(1720000000000));
  }
}
for (const zone of ['America/New_York', 'Europe/Berlin', 'UTC']) {
  process.env.TZ = zone;
  // Times that the clocks skip or repeat.
  for (const text of ['2024-03-10T02:30', '2024-03-10T03:30', '2024-11-03T01:30', '2024-03-31T01:30', '2024-03-31T02:30', '2024-10-27T02:30']) {
    const date = new Date(text);
    console.log(date.toISOString(), `${date}`, date.toLocaleString(), date.getTimezoneOffset(), date.setHours(4), date.setDate(1));
  }
  console.log(+new Date(2024, 2, 10, 5), new Intl.DateTimeFormat().resolvedOptions().timeZone);
}
