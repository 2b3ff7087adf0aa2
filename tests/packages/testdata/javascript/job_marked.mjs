import { marked } from 'marked';
console.log(marked.parse('# Title\n\n*a* **b** [c](http://d.example) ~~e~~\n\n- [x] f\n\n|g|h|\n|-|-|\n|1|2|\n\n```js\n1 < 2\n```'));
