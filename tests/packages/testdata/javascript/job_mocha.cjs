// Mocha's own command, on the suite beside this file.
const write = process.stdout.write.bind(process.stdout);
process.stdout.write = (text) => write(`${text}`.replace(/ \(\d+m?s\)/g, '').replace(/\n +at .*/g, ''));
process.argv.splice(1, Infinity, require.resolve('mocha/bin/mocha.js'), '--no-color', `${__dirname}/suite/*.spec.*js`);
require(process.argv[1]);
