export const jsx = (tag: unknown, props: object, key?: string) => ({ tag, props, key });
export const jsxs = jsx;
export const Fragment = 'fragment';
