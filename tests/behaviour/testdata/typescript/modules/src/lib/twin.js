export const twin = 'from a stale build';
