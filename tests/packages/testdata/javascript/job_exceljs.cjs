const { Workbook } = require('exceljs');
const book = new Workbook();
book.addWorksheet('Stock').addRows([['item', 'count'], ['é', 2.5], [new Date(0), { formula: 'B2*2', result: 5 }]]);
book.xlsx.writeFile('a.xlsx').then(() => new Workbook().xlsx.readFile('a.xlsx')).then((read) => console.log(read.getWorksheet('Stock').getSheetValues()));
