export const strict: string = await Promise.resolve('awaited');
