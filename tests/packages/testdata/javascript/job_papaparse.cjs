const fs = require('fs'), Papa = require('papaparse');
fs.writeFileSync('a.csv', Papa.unparse([{ a: 'x,"y"', n: 1.5 }, { a: 'é\nz', n: 2 }]));
Papa.parse(fs.createReadStream('a.csv'), { header: true, dynamicTyping: true, complete: (result) => console.log(result) });
