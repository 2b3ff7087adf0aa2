const zones = Intl.supportedValuesOf('timeZone');
console.log(zones.slice(0, 2), ['Europe/Paris', 'Asia/Calcutta', 'US/Eastern', 'Etc/GMT+1'].map((zone) => zones.includes(zone)));
console.log(Intl.supportedValuesOf('unit').join());
try {
  Intl.supportedValuesOf('planet');
} catch (error) {
  console.log(error.name, error.message);
}
