// tsc checks that the declarations serve a CommonJS module.
import ijfw = require('ijfw-wasm');

ijfw.runCompute({ language: 'python', script: '1' }).then((result) => result.stdout satisfies string);

// @ts-expect-error: there is no language
ijfw.runCompute({ script: '1' });
