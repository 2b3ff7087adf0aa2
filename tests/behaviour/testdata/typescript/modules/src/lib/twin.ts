export const twin: string = 'from the source';
