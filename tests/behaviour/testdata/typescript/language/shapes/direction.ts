export const enum Direction { Up = 1, Down }
