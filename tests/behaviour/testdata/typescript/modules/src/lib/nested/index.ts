export const nested = 'index' as const;
