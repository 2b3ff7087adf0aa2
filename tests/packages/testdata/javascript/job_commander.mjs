import { Command } from 'commander';
const program = new Command('tool').option('-n, --count <n>', 'how many', Number, 1).argument('<files...>').action((files, options) => console.log(files, options));
program.parse(['-n', '3', 'a', 'b'], { from: 'user' }).outputHelp();
