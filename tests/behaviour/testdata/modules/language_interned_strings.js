// A string that has been a key is shared by its text, and must not grow in place.
// No prefix is a literal here, since a literal is held by the code.
function words(text, dictionary) {
  var word = '', found = [];
  for (var i = 0; i < text.length; i++) {
    word += text[i];
    if (dictionary[word]) found.push(word);
    if (word === 'hello') found.push('equal');
  }
  return found;
}
console.log(words('hello!', { hello: 1 }));

const looked = (key) => { ({})[key]; return key; };
const registered = (key) => { Symbol.for(key); return key; };
for (const intern of [looked, registered]) {
  const grown = () => intern('usr,1'.slice(0, 3)) + '_id';
  const row = { [grown()]: 1 };
  row.usr_id = 2;
  console.log(grown() === 'usr_id', new Set(['usr_id']).has(grown()), JSON.stringify(row), Symbol.for(grown()) === Symbol.for('usr_id'));
}
console.log(Object.keys(JSON.parse('{"qz":1}'))[0] + '!' === 'qz!');
