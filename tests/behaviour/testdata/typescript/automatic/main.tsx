const items = ['a', 'b'].map((name: string) => <li key={name}>{name}</li>);
console.log(JSON.stringify(<><ul>{items}</ul><hr /></>));
