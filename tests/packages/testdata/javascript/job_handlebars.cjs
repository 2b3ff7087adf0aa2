const Handlebars = require('handlebars');
Handlebars.registerHelper('upper', (text) => text.toUpperCase());
console.log(Handlebars.compile('{{#each rows}}{{@index}} {{upper name}}{{else}}none{{/each}}')({ rows: [{ name: '<é>' }] }));
