const semver = require('semver');
console.log(semver.maxSatisfying(['1.2.3', '1.9.0', '2.0.0-rc.1'], '^1.2'), semver.inc('1.2.3', 'preminor', 'rc'), semver.validRange('~1.x || >=3'));
