// Strings: formatting, joining, splitting, searching, slicing and case.
function main() {
  const names = ['alpha', 'Bravo', 'charlie', 'Delta', 'echo', 'Foxtrot', 'golf'];
  let total = 0;
  for (let round = 0; round < 3; round++) {
    const lines = Array.from({ length: 8000 }, (_, i) => `  ${i},${names[i % 7]} ${names[i % 5]},/src/${names[i % 3]}/f${i}.txt `);
    const text = lines.join('\n');
    for (const line of text.split('\n')) {
      const [number, title, path] = line.trim().split(',');
      const label = title.toUpperCase().replace(' ', '_') + ':' + number.padStart(6, '0');
      if (path.endsWith('7.txt') || title.toLowerCase().startsWith('delta')) {
        total += path.indexOf('/f') + label.slice(2, -2).length;
      }
    }
    for (const char of text.slice(0, 60000)) {
      if ('aeiou'.includes(char)) total += char.charCodeAt(0);
    }
  }
  console.log(total);
}

main();
