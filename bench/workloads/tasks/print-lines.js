// Prints a million lines, one call for each.
for (let i = 0; i < 1000000; i++) console.log(`line ${i}`);
