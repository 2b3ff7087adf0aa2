const postcss = require('postcss');
const rems = { postcssPlugin: 'rems', Declaration(d) { d.value = d.value.replace(/(\d+)px/g, (_, n) => `${n / 16}rem`); } };
postcss([rems]).process('a { margin: 8px 24px }', { from: 'a.css', map: true }).then(({ css }) => console.log(css));
