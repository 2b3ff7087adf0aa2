export interface Shape { side: number }
export const area = ({ side }: Shape) => side ** 2;
