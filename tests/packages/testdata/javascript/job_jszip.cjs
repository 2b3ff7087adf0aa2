const fs = require('fs'), JSZip = require('jszip');
new JSZip().file('é/a.txt', 'row\n'.repeat(100), { date: new Date(2020, 1) }).generateNodeStream({ compression: 'DEFLATE' }).pipe(fs.createWriteStream('a.zip')).on('close', async () => {
  const zip = await JSZip.loadAsync(fs.readFileSync('a.zip'));
  console.log(Object.keys(zip.files), (await zip.file('é/a.txt').async('string')).length, fs.statSync('a.zip').size);
});
