// Regular expressions: matching with groups, finding all, and replacing.
function main() {
  const levels = ['INFO', 'WARN', 'ERROR', 'DEBUG'];
  const lines = Array.from({ length: 4000 }, (_, i) =>
    `2025-03-${(i % 19) + 10} ${levels[i % 4]} user${i % 97}@example.org from 10.${i % 251}.${i % 13}.7 took ${(i * 37) % 900}ms`);
  const text = lines.join('\n');
  const entry = /^(\d{4})-(\d\d)-(\d\d) (WARN|ERROR) .* took (\d+)ms$/;
  let total = 0;
  for (const line of lines) {
    const found = entry.exec(line);
    if (found) total += Number(found[3]) + Number(found[5]);
  }
  total += text.match(/[\w.]+@[\w.]+\.[a-z]{2,}/g).length;
  total += text.replace(/\b\d{1,3}(?:\.\d{1,3}){3}\b/g, 'ADDRESS').length;
  total += text.split(/\s+/).length;
  console.log(total);
}

main();
