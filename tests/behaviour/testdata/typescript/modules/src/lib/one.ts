console.log('one runs once');
export const one: number = 1;
export default (): string => 'default';
