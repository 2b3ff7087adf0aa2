export = { common: true as boolean };
