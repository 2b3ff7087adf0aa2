import YAML from 'yaml';
const document = YAML.parseDocument('# note\nbase: &b {a: 1}\nuse: *b\ntext: |\n  é\n');
document.setIn(['base', 'c'], [1.5, null]);
console.log(document.toJS(), `${document}`, YAML.parseDocument('a: [').errors[0].message);
