const Ajv = require('ajv');
const check = new Ajv({ allErrors: true }).compile({ type: 'object', required: ['id'], properties: { name: { type: 'string', pattern: '^\\p{Lu}' } } });
console.log(check({ id: 1, name: 'É' }), check({ name: 'é' }), check.errors);
