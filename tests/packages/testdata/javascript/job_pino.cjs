const log = require('pino')({ base: null, timestamp: false, redact: ['secret'] });
log.child({ job: 1 }).warn({ secret: 'x' }, 'done in %d steps', 3);
