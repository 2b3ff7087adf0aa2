function legacy(n: number) { return n + 1; }
legacy.version = 3;
export = legacy;
