const fs = require('node:fs');
process.umask(0o022);
console.log(process.umask('077').toString(8), process.umask().toString(8));
fs.writeFileSync('private.txt', '');
fs.mkdirSync('private');
console.log(['private.txt', 'private'].map((name) => (fs.statSync(name).mode & 0o777).toString(8)));
