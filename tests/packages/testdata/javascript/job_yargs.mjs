import yargs from 'yargs';
const parser = yargs(['add', 'é', '--dry-run', '-n', '2']).scriptName('tool').version(false).command('add <name>', 'adds one').option('n', { type: 'number' });
console.log(parser.parseSync(), await parser.getHelp());
