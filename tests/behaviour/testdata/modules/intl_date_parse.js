process.env.TZ = 'UTC';
for (const day of ['2024-03-10', '2024-3-5', '03/10/2024', '10/Oct/2023', 'Sun, 27 Oct 2024', 'Mar 10', '2024-02-30', '2024-13-01', '0001-01-01', '1.2.3', 'May 5th 2024', '']) {
  const times = ['', 'T10:00:00.123456+0530', ' 1:05 PM EST', ':13:55:36 -0700', 'T24:00', ' 10:00:00,123', ' 10:00 GMT+1 (a (b))', ' 10:00 CET'];
  console.log(day, times.map((time) => new Date(day + time).toJSON()).join());
}
class Later extends Date {}
console.log(new Later(5) instanceof Later, new Date().constructor === Date, typeof Date(), Date.parse('1 Jan 70'));
console.log([null, undefined, [2020, 1, 2], new Date(5), {}, true].map((value) => +new Date(value)).join(), +new Date(99, 1));
