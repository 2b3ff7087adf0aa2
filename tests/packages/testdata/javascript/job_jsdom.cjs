const { JSDOM } = require('jsdom');
const { document } = new JSDOM('<style>p { color: red }</style><p>a</p><button>b</button>').window;
document.querySelector('button').addEventListener('click', (event) => event.target.before(document.createElement('hr')));
document.querySelector('button').click();
console.log(document.body.innerHTML, document.defaultView.getComputedStyle(document.querySelector('p')).color);
