export const plain = 'javascript';
